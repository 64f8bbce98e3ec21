// The frame round every chart: its anchor, title, caption and sources, its table, and the ways to take it along.

import {html} from "npm:htl";
import {describeSource} from "../core/site/digest.js";
import {addressWith, siteUrl} from "./address.js";
import {anchorLink} from "./anchor.js";
import {saveButton} from "./buttons.js";
import {chartBox} from "./chart-box.js";
import {toCsv} from "./csv.js";
import {disclosure} from "./disclosure.js";
import type {Source} from "./evidence.js";
import {figureBox} from "./figure-box.js";
import {type LegendEntry, type Picture, picturePng, pictureSvg} from "./picture.js";
import {valuesSql} from "./rows.js";
import {type Columns, dataTable} from "./table.js";
import {sourceTag} from "./verdict.js";

export interface FigureOptions<Row extends object> {
  /** Its anchor, and the name of its files. It must differ from every claim's id. */
  id: string;
  title: string;
  caption: string;
  /** Each kind of evidence in it, with its GPU. An undefined one is left out. */
  sources: (Source | undefined)[];
  /** What the chart draws, as plain objects: its table and its CSV. With none, `empty` stands in its place. */
  rows: Row[];
  /** An SVG of this width, or an element that holds several. */
  chart: (width: number) => Element;
  /** The table's headings and formats; by default, every key. */
  columns?: Columns<Row>;
  /** Only for what direct labels cannot say. */
  legend?: LegendEntry[];
  /** The query for its rows, which the SQL page opens. By default the rows themselves are written out. */
  sql?: string;
  empty?: string;
}

/** Plot labels its groups in a way that ARIA forbids. The chart is one image, and its table holds the detail. */
function asImage(chart: Element, title: string): Element {
  for (const group of chart.querySelectorAll("g[aria-label]")) {
    group.setAttribute("data-mark", group.getAttribute("aria-label") as string);
    group.removeAttribute("aria-label");
  }
  chart.setAttribute("role", "img");
  chart.setAttribute("aria-label", title);
  return chart;
}

type TableOptions<Row extends object> = Omit<FigureOptions<Row>, "chart" | "legend">;

const present = (sources: (Source | undefined)[]): Source[] => sources.filter((source) => source !== undefined);

interface Body {
  content: Node;
  /** The left of the row of tools, and tools before CSV. */
  aside?: Node;
  tools?: Node[];
}

function contentsOf<Row extends object>(options: TableOptions<Row>, body: () => Body): Node {
  const {id, title, caption, rows, empty = "This evidence holds nothing to show here."} = options;
  const heading = html`<div class="figure-title">${title} ${anchorLink(id, title)}</div>`;
  if (rows.length === 0) return html.fragment`${heading}<p class="empty">${empty}</p>`;

  const {content, aside, tools} = body();
  const sources = present(options.sources);
  const [only, another] = sources;
  const credited = (row: Row): object =>
    only && !another
      ? {...row, kind: only.kind, gpu: only.gpu, ...(only.run_id && {run_id: only.run_id}), ...row}
      : row;
  const sql = options.sql ?? valuesSql(rows);
  const runs = (options.sql && [...new Set(sources.flatMap(({run_id}) => run_id ?? []))].join()) || undefined;
  return html.fragment`${heading}
    ${content}
    <figcaption>${caption} <span class="sources">${sources.map(sourceTag)}</span></figcaption>
    <div class="tools-row">
      ${aside}
      <div class="tools">
        ${tools}
        ${saveButton("CSV", `${id}.csv`, () => new Blob([toCsv(rows.map(credited))], {type: "text/csv"}))}
        ${sql ? html`<a class="tool" href=${siteUrl("sql.html", {q: sql, runs})} title="Open these rows on the SQL page">SQL</a>` : null}
      </div>
    </div>`;
}

const frame = <Row extends object>(options: TableOptions<Row>, body: () => Body): HTMLElement =>
  figureBox(options.id, () => contentsOf(options, body));

export function figure<Row extends object>(options: FigureOptions<Row>): HTMLElement {
  const {id, title, caption, rows, columns, legend = []} = options;
  const chart = (width: number): Element => asImage(options.chart(width), title);
  const credits = present(options.sources).map(
    (source) => describeSource(source) + (source.run_id ? `, run ${source.run_id}` : "")
  );
  const picture = (): Picture => ({
    ...{title, legend, chart},
    notes: [caption, ...(credits.length > 0 ? [`Evidence: ${credits.join("; ")}.`] : []), addressWith({}, id)]
  });
  const key = legend.map(
    ({label, colour, sign = "■"}) =>
      html`<span><span aria-hidden="true" style=${{color: colour}}>${sign}</span> ${label}</span>`
  );
  return frame(options, () => ({
    content: html.fragment`${key.length > 0 ? html`<div class="legend">${key}</div>` : null}${chartBox(id, chart)}`,
    aside: disclosure(`table ${id}`, "Table", () => dataTable(rows, {label: title, columns})),
    tools: [
      saveButton("SVG", `${id}.svg`, () => new Blob([pictureSvg(picture())], {type: "image/svg+xml"})),
      saveButton("PNG", `${id}.png`, () => picturePng(picture()))
    ]
  }));
}

/** The same frame round a table that needs no chart. */
export function tableFigure<Row extends object>(options: TableOptions<Row>): HTMLElement {
  return frame(options, () => ({content: dataTable(options.rows, {label: options.title, columns: options.columns})}));
}
