import {existsSync} from "node:fs";
import {join, posix} from "node:path";
import {EXAMPLE_PAGES, PACKAGE_DIR} from "../../places.js";
import type {MarkdownParser} from "./markdown.js";

/** The guide links to the examples. In a workbook without them, such a link is plain text. */
export function unlinkAbsentExamples(parser: MarkdownParser, root: string): void {
  parser.core.ruler.push("absent-examples", ({tokens, env}) => {
    for (const link of tokens.flatMap(({children}) => children ?? []).filter(({type}) => type === "link_open")) {
      const href = link.attrGet("href") ?? "";
      const page = `${posix.resolve("/", env.path ?? "", "..", href.replace(/(\.html)?([?#].*)?$/, "")).slice(1)}.md`;
      const isExample = page.startsWith("findings/") || EXAMPLE_PAGES.includes(page);
      if (isExample && existsSync(join(PACKAGE_DIR, "src", page)) && !existsSync(join(root, page))) link.attrs = null;
    }
  });
}
