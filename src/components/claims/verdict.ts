import {html} from "npm:htl";
import type {Judgement, Verdict} from "../../core/claims/claims.js";
import type {Held} from "../../core/claims/outcome.js";
import {formatGpu, formatReading} from "../../core/format.js";
import {describeSource} from "../../core/site/digest.js";
import type {Source} from "../figure/sources.js";

const SIGNS: Record<Verdict, string> = {supported: "✓", refuted: "✕", inconclusive: "?", "no-data": "–"};

export const verdictWord = (verdict: Verdict): string => verdict.replace("-", " ");

/** A word and a sign as well as a colour, so that it reads in grey too. */
export function verdictPill(verdict: Verdict): HTMLElement {
  return pill(verdict, verdictWord(verdict));
}

const HELD: Record<Held, Verdict> = {
  held: "supported",
  "partly held": "inconclusive",
  "did not hold": "refuted",
  unsettled: "inconclusive",
  "not tested": "no-data"
};

export const heldPill = (held: Held): HTMLElement => pill(HELD[held], held);

function pill(verdict: Verdict, word: string): HTMLElement {
  return html`<span class="verdict" data-verdict=${verdict}><span aria-hidden="true">${SIGNS[verdict]}</span> ${word}</span>`;
}

export function sourceTag(source: Source): HTMLElement {
  const {kind, gpu} = source;
  const where = describeSource({kind, gpu: gpu && formatGpu(gpu)}).slice(kind.length);
  return html`<span class="source" data-kind=${kind} title=${gpu}><b>${kind}</b>${where}</span>`;
}

/** What qualifies a judgement's value: which reading decided, and what kind of figure that is. */
export function readingRemark({deciding, readings}: Judgement): string {
  if (!deciding) return "";
  const absent = readings.filter(({verdict}) => verdict === "no-data").length;
  return [
    readings.length > 1 && deciding.label,
    deciding.basis === "single" && "single reading",
    deciding.basis === "once" && "single reading, with its known spread",
    deciding.basis === "rounds" && (deciding.low === null ? "too few rounds for an interval" : "95% interval"),
    absent > 0 && `${absent} of ${readings.length} not covered`
  ]
    .filter(Boolean)
    .join(", ");
}

export function readingText(judgement: Judgement, unit: string): HTMLElement {
  if (judgement.estimate === null) return html`<span class="reading"></span>`;
  return html`<span class="reading">${formatReading(judgement, unit)} <small>${readingRemark(judgement)}</small></span>`;
}
