import * as Plot from "npm:@observablehq/plot";
import {html} from "npm:htl";
import {AGAINST, againstChanges, againstMargin} from "../../core/compare/against.js";
import {formatMeasure, formatNumber, formatRatio, formatReading} from "../../core/format.js";
import {describeParams, withoutShared} from "../../core/runs/params.js";
import type {Run} from "../../core/runs/run.js";
import {MUTED, verdictColour} from "../charts/colours.js";
import {estimateColumns} from "../figure/columns.js";
import {figure} from "../figure/figure.js";
import {cellSql} from "../figure/queries.js";
import {measuredSource} from "../figure/sources.js";

const COLOURS = {
  faster: verdictColour("supported"),
  slower: verdictColour("refuted"),
  same: MUTED,
  inconclusive: verdictColour("inconclusive")
};
const MOST_DRAWN = 24;

/** The verdict of `capture --against`, or nothing for an ordinary run. */
export function againstSection(run: Run): Node | null {
  const {against} = run.info;
  if (!against) return null;
  const changes = againstChanges(run);
  const own = withoutShared(changes.map(({params}) => params));
  const rows = changes.map((change) => ({...change, params: describeParams(own(change.params))}));
  const margin = againstMargin(run);
  const tally = Object.keys(COLOURS).flatMap((verdict) => {
    const count = rows.filter((row) => row.verdict === verdict).length;
    return count > 0 ? `${count} ${verdict === "same" ? "the same" : verdict}` : [];
  });
  const drawn = rows.slice(0, MOST_DRAWN);
  type Row = (typeof rows)[number];
  const metrics = [...new Set(rows.map(({metric}) => metric))];
  const named = ({metric}: Row): string => (metrics.length > 1 ? `, ${metric}` : "");
  const [y, text] = [Plot.indexOf, (row: Row) => `${row.variant} ${row.params}`.trim() + named(row)];
  const format = (value: number, {unit}: Row): string => formatMeasure(value, unit);
  const quantity = metrics.length > 1 ? "value" : (metrics[0] ?? "").replace(/^duration$/, "time");
  const revision = against.slice(0, 12);
  return html.fragment`<p class="conclusion">${
    rows.length > 0
      ? `Against ${revision}, of ${rows.length} timed on the ${run.info.gpu}: ${tally.join(", ")}.`
      : `Nothing could be timed both as it is and as it was at ${revision}.`
  }</p>${figure(`These kernels against those of ${revision}`, rows, {
    id: "against",
    caption: `The two were timed in turns. A change counts when its whole 95% interval clears the shaded ±${formatNumber(margin * 100)}%, which is the run's noise floor or 1%, whichever is more.${rows.length > MOST_DRAWN ? ` The ${MOST_DRAWN} largest changes are drawn; the table has all.` : ""}`,
    sources: [measuredSource({run})],
    columns: {
      ...{variant: "variant", params: "shape", metric: "metric"},
      ...{old_value: {label: "old", format}, new_value: {label: "new", format}},
      ...{...estimateColumns("new over old", formatRatio), verdict: "verdict"}
    },
    sql: cellSql(
      run,
      metrics.flatMap((metric) => [AGAINST + metric, metric])
    ),
    ...{height: drawn.length * 36 + 70, marginLeft: 20},
    x: {label: `new ${quantity} over old`, inset: 12, ticks: 4, tickFormat: formatRatio},
    y: {type: "point", axis: null, grid: true},
    color: {legend: true, domain: Object.keys(COLOURS), range: Object.values(COLOURS)},
    marks: [
      Plot.rect([margin], {x1: 1 - margin, x2: 1 + margin, fill: "var(--panel)"}),
      Plot.ruleX([1], {stroke: MUTED}),
      Plot.text(drawn, {y, text, frameAnchor: "left", dy: -13}),
      Plot.ruleY(drawn, {y, x1: "low", x2: "high", stroke: "verdict", strokeWidth: 2}),
      Plot.dot(drawn, {y, x: "estimate", fill: "verdict", r: 4, title: (row) => formatReading(row, "×"), tip: true})
    ]
  })}`;
}
