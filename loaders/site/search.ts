import type {Digest} from "../../src/core/site/digest.js";
import type {MarkdownParser} from "./markdown.js";
import {plainText, readPage} from "./pages.js";

export interface SearchEntry {
  path: string;
  title: string;
  text: string;
  keywords?: string;
}

/** Claims, corrections and the glossary's terms. Framework indexes the pages themselves. */
export function* searchEntries(root: string, digests: Digest[], parser: MarkdownParser): Generator<SearchEntry> {
  for (const {slug, title, claims, corrections} of digests) {
    const page = `/findings/${slug}.html`;
    for (const {id, says, quantity} of claims) {
      yield {path: `${page}#${id}`, title: says, text: `${title} claim ${quantity}`, keywords: id};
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
