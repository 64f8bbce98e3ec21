// Framework's configuration for a staged site.

import {readFile} from "node:fs/promises";
import {join} from "node:path";
import type {Digest} from "../../../src/core/site/digest.js";
import {loadFindings} from "../../findings.js";
import {places} from "../../places.js";
import {chosenSlugs, loaderLog} from "../loader.js";
import {unlinkAbsentExamples} from "../pages/example-links.js";
import {headHtml, MASTHEAD, SITE_NAME} from "../pages/frame.js";
import {linkPagesByFile, type MarkdownParser} from "../pages/markdown.js";
import {pagesIn, readPage, withPages} from "../pages/pages.js";
import {searchEntries} from "../pages/search.js";
import {foldWorking} from "../pages/working.js";
import {NODE_WITH_TYPESCRIPT} from "./framework.js";

/** The guide's tutorial and how-tos have an `order` below this. */
const FIRST_REFERENCE = 50;

/** Without `output`, it is a preview's. */
export async function siteConfig({root, output}: {root: string; output?: string}): Promise<Record<string, unknown>> {
  const findings = await loadFindings(places(), chosenSlugs());
  const slugs = findings.map(({slug}) => slug);
  const guide = pagesIn(root, "/guide");
  const sections = [
    {
      name: "Findings",
      pages: withPages(root, findings).map(({slug, title}) => ({name: title, path: `/findings/${slug}`}))
    },
    {name: "Evidence", pages: pagesIn(root, "/").filter(({path}) => path !== "/index")},
    {name: "Guide", pages: guide.filter(({order}) => order < FIRST_REFERENCE)},
    {name: "Reference", pages: guide.filter(({order}) => order >= FIRST_REFERENCE)}
  ];
  /** A preview runs a loader only when a page asks for its output. */
  const digests = async (): Promise<Digest[]> =>
    output
      ? JSON.parse(await readFile(join(output, "survey", "digests.json"), "utf8"))
      : (await (await import("../survey.js")).surveyRuns(places(), findings, loaderLog())).digests;
  let parser: MarkdownParser;
  return {
    title: SITE_NAME,
    root,
    output,
    pages: sections.filter(({pages}) => pages.length > 0),
    // A build runs these loaders in this order, so every capture is over before the survey reads the runs.
    dynamicPaths: [
      ...(chosenSlugs() ? [] : slugs.map((slug) => `/data/${slug}.parquet`)),
      ...["digests.json", "runs.parquet", ...slugs.map((slug) => `history/${slug}.json`)].map(
        (file) => `/survey/${file}`
      )
    ],
    style: "style/site.css",
    globalStylesheets: [], // no web fonts
    preserveExtension: true, // links end in .html, which any static server finds
    toc: false,
    footer: null,
    markdownIt(given: MarkdownParser) {
      parser = given;
      linkPagesByFile(parser);
      foldWorking(parser);
      unlinkAbsentExamples(parser, root);
      return parser;
    },
    interpreters: {".ts": NODE_WITH_TYPESCRIPT},
    duckdb: {extensions: {json: null, parquet: null}}, // downloads none
    head: ({title, path}: {title: string | null; path: string}) => headHtml(title, readPage(root, path)?.description),
    header: MASTHEAD,
    search: {
      async *index() {
        yield* searchEntries(root, withPages(root, await digests()), parser);
      }
    }
  };
}
