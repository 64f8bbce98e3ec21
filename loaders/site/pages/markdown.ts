// Changes to Framework's Markdown parser.

import type {Renderer} from "./working.js";

interface Token {
  type: string;
  attrs: [name: string, value: string][] | null;
  children: Token[] | null;
  attrGet(name: string): string | null;
}

/** As much of markdown-it as is used here. */
export interface MarkdownParser {
  core: {ruler: {push(name: string, rule: (state: {tokens: Token[]; env: {path?: string}}) => void): void}};
  renderer: Renderer;
  normalizeLink(url: string): string;
  parse(markdown: string, environment: object): Token[];
}

/** The guide's links name `.md` files, so that they work in the repository too. */
export function linkPagesByFile(parser: MarkdownParser): void {
  const normalize = parser.normalizeLink.bind(parser);
  parser.normalizeLink = (url) => normalize(/^\w+:/.test(url) ? url : url.replace(/\.md(?=$|#)/, ""));
}
