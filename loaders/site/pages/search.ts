import {formatGpu} from "../../../src/core/format.js";
import {type Digest, type JudgedClaim, leadingJudgement} from "../../../src/core/site/digest.js";
import type {MarkdownParser} from "./markdown.js";
import {plainText, readPage} from "./pages.js";

export interface SearchEntry {
  path: string;
  title: string;
  text: string;
  keywords?: string;
}

/** `now refuted on H100`. It is the newest run's, though the link may open an older one. */
function verdictOf(claim: JudgedClaim): string {
  const {verdict = "no-data", kind, gpu} = leadingJudgement(claim) ?? {};
  if (verdict === "no-data") return "no data";
  const where = gpu ? ` ${kind === "compiled" || kind === "modelled" ? "for" : "on"} ${formatGpu(gpu)}` : "";
  return `now ${verdict}${where}${claim.expect === verdict ? ", as expected" : ""}`;
}

/** Claims, corrections and the glossary's terms. Framework indexes the pages themselves. */
export function* searchEntries(root: string, digests: Digest[], parser: MarkdownParser): Generator<SearchEntry> {
  for (const {slug, title, claims, corrections} of digests) {
    const page = `/findings/${slug}.html`;
    for (const claim of claims.filter(({target}) => !target)) {
      const {id, says, quantity} = claim;
      yield {
        path: `${page}#${id}`,
        title: `${says} (${verdictOf(claim)})`,
        text: `${title} claim ${quantity}`,
        keywords: id
      };
    }
    for (const {id, reported, calculation} of corrections) {
      yield {path: `${page}#correction-${id}`, title: `Correction: ${reported}`, text: `${title} ${calculation}`};
    }
  }
  const glossary = readPage(root, "/guide/glossary")?.markdown ?? "";
  for (const [, term = "", meaning = ""] of glossary.matchAll(/^### (.+)\n([^#]*)/gm)) {
    const anchor = parser.parse(`### ${term}`, {})[0]?.attrGet("id");
    yield {path: `/guide/glossary.html#${anchor}`, title: `${term} (glossary)`, text: plainText(meaning)};
  }
}
