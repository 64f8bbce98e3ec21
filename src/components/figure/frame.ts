// What stands round a chart or a table: its anchor, title, caption and sources, and the ways to take its rows along.

import {html} from "npm:htl";
import {sourceTag} from "../claims/verdict.js";
import {addressWith, siteUrl} from "../page/address.js";
import {anchorLink} from "../page/anchor.js";
import {saveButton} from "../page/buttons.js";
import {linkedValues} from "../page/linked.js";
import {toCsv} from "./csv.js";
import {valuesSql} from "./queries.js";
import type {Source} from "./sources.js";
import type {Columns} from "./table.js";

export interface Frame<Row extends object = object> {
  /** Its anchor, and the name of its files. It must differ from every claim's id. */
  id: string;
  title: string;
  caption: string;
  /** Each kind of evidence in it, with its GPU. An undefined one is left out. */
  sources: (Source | undefined)[];
  /** What it shows, as plain objects: its table and its CSV. With none, `empty` stands in its place. */
  rows: Row[];
  /** The table's headings and formats; by default, every key. */
  columns?: Columns<Row>;
  /** By column, for the CSV. */
  units?: Record<string, string>;
  /** The query for its rows, which the SQL page opens. By default the rows themselves are written out. */
  sql?: string;
  /** The SQL page's URL for that query, in place of `sql`. */
  sqlUrl?: string;
  empty?: string;
}

export const present = (sources: Frame["sources"]): Source[] => sources.filter((source) => source !== undefined);

const distinct = (sources: Frame["sources"], key: keyof Source): string[] => [
  ...new Set(present(sources).flatMap((source) => source[key] ?? []))
];

/** The file stands alone: each row names its evidence, its units, the page's controls, and the link that shows it. */
export function figureCsv({id, rows, sources, units = {}}: Frame): string {
  const listed = (entries: [string, string][]): string => entries.map((entry) => entry.join(": ")).join("; ");
  const credit = {
    ...Object.fromEntries((["kind", "gpu", "run_id"] as const).map((key) => [key, distinct(sources, key).join("; ")])),
    units: listed(Object.entries(units)),
    controls: listed(linkedValues()),
    link: addressWith({}, id)
  };
  const known = Object.fromEntries(Object.entries(credit).filter(([, text]) => text !== ""));
  return toCsv(rows.map((row) => ({...row, ...known, ...row})));
}

function sqlLink({rows, sources, sql, sqlUrl}: Frame): HTMLElement | null {
  const q = sqlUrl ? undefined : (sql ?? valuesSql(rows));
  const href = q ? siteUrl("sql.html", {q, runs: (sql && distinct(sources, "run_id").join()) || undefined}) : sqlUrl;
  return href ? html`<a class="tool" href=${href} title="Open this query on the SQL page">SQL</a>` : null;
}

interface Body {
  content: Node;
  /** The left of the row of tools, and tools before CSV. */
  aside?: Node;
  tools?: Node[];
}

export function framed(frame: Frame, makeBody: () => Body): HTMLElement {
  const {id, title, caption, sources, rows, empty = "This run has nothing to show here."} = frame;
  const heading = html`<div class="figure-title">${title} ${anchorLink(id, title)}</div>`;
  if (rows.length === 0) return html`<figure class="figure" id=${id}>${heading}<p class="empty">${empty}</p></figure>`;
  const {content, aside, tools} = makeBody();
  const csv = saveButton("CSV", `${id}.csv`, () => new Blob([figureCsv(frame)], {type: "text/csv"}));
  return html`<figure class="figure" id=${id}>${heading}${content}
    <figcaption>${caption} <span class="sources">${[...new Map(present(sources).map((from) => [`${from.kind} ${from.gpu}`, from])).values()].map(sourceTag)}</span></figcaption>
    <div class="tools-row">${aside}<div class="tools">${tools}${csv}${sqlLink(frame)}</div></div>
  </figure>`;
}
