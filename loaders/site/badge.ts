import type {Verdict} from "../../src/core/claims/claims.js";
import {formatQuantity} from "../../src/core/format.js";
import {describeSource, type JudgedClaim, leadingJudgement} from "../../src/core/site/digest.js";
import {escapeMarkup} from "./pages/markup.js";

const FILLS: Record<Verdict, string> = {
  supported: "#1a7343",
  refuted: "#b5301f",
  inconclusive: "#85600a",
  "no-data": "#666b73"
};
const CHARACTER_WIDTH = 6.1;
const PADDING = 7;

/** A claim's id, its leading verdict and that verdict's source, as an image for a pull request. */
export function badgeSvg(claim: JudgedClaim): string {
  const judgement = leadingJudgement(claim);
  const verdict = judgement?.verdict ?? "no-data";
  const known = judgement !== undefined && judgement.estimate !== null;
  const parts: [text: string, fill: string][] = [
    [claim.id, "#3a3f47"],
    [known ? `${verdict} ${formatQuantity(judgement.estimate as number, claim.unit)}` : "no data", FILLS[verdict]]
  ];
  if (known) parts.push([describeSource(judgement), "#565c66"]);

  let width = 0;
  const shapes = parts.map(([text, fill]) => {
    const [left, length] = [width, Math.round(text.length * CHARACTER_WIDTH)];
    width += length + 2 * PADDING;
    // textLength holds the words inside their box whichever font the reader has.
    return `<rect x="${left}" width="${width - left}" height="20" fill="${fill}"/><text x="${left + PADDING}" y="14" fill="#fff" textLength="${length}" lengthAdjust="spacingAndGlyphs">${escapeMarkup(text)}</text>`;
  });
  const title = escapeMarkup(`${claim.says} ${parts.map(([text]) => text).join(", ")}`);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="20" role="img" aria-label="${title}" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11"><title>${title}</title><clipPath id="round"><rect width="${width}" height="20" rx="3"/></clipPath><g clip-path="url(#round)">${shapes.join("")}</g></svg>\n`;
}
