// An import's values cell by cell: a table's, a compiler's, or a profiler's counters.

import {groups} from "npm:d3";
import {html} from "npm:htl";
import {formatCount, formatMeasure, listOf} from "../../core/format.js";
import {distinguish} from "../../core/import/readings.js";
import type {Summary} from "../../core/import/summaries.js";
import {decodeParams, describeParams, encodeParams} from "../../core/runs/params.js";
import {sqlString} from "../../core/sql/text.js";
import {figure, tableFigure} from "../figure/figure.js";
import {notice} from "../finding/notices.js";
import {bars, lines, MOST_LINES} from "./plots.js";
import {fromTable, KERNEL, type Shown} from "./shown.js";

const MOST_CHARTS = 6;
const MOST_BARS = 24;

const rowsOf = (cells: Summary[]) =>
  cells.map(({short_name, name, variant, params, metric, unit, median, min, max, samples}) => ({
    ...{short_name, name, variant, params: describeParams(decodeParams(params))},
    ...{metric, unit, median, min, max, samples}
  }));

function columnsFor(rows: Summary[]) {
  const value = (label: string) => ({
    label,
    format: (number: number, {unit}: {unit: string}) => formatMeasure(number, unit)
  });
  const repeated = rows.some(({samples}) => samples > 1);
  return {
    ...(rows.some(({name}) => name !== rows[0]?.name) && {short_name: {...KERNEL, label: "name"}}),
    ...(rows.some(({variant}) => variant) && {variant: "variant"}),
    ...{metric: "metric", median: value(repeated ? "median" : "value")},
    ...(repeated && {min: value("least"), max: value("greatest"), samples: "samples"}),
    ...(rows.some(({params}) => params !== "{}") && {params: "parameters"})
  };
}

export function cellsTable(shown: Shown, id: string, title: string, cells: Summary[]): HTMLElement {
  return tableFigure(title, rowsOf(cells), {id, columns: columnsFor(cells), ...fromTable(shown, "summaries")});
}

/** The numeric parameter with the most values, if it has enough of them for a line. */
function sweptParameter(cells: Summary[]): string | undefined {
  const all = cells.map(({params}) => decodeParams(params));
  const counts = Object.keys(all[0] ?? {})
    .filter((key) => all.every((params) => typeof params[key] === "number"))
    .map((key) => ({key, values: new Set(all.map((params) => params[key])).size}));
  return counts.sort((a, b) => b.values - a.values).find(({values}) => values > 2)?.key;
}

function metricFigure(shown: Shown, cells: Summary[], index: number): HTMLElement {
  const {metric, unit} = cells[0] as Summary;
  const format = (value: number): string => formatMeasure(value, unit);
  const swept = sweptParameter(cells);
  const xOf = (cell: Summary): number => Number(decodeParams(cell.params)[swept ?? ""] ?? 0);
  // Parameters that move with the swept one, as N and K do with M in a square sweep, do not name a line.
  const byX = groups(cells, xOf).map(([, own]) => own.map(({params}) => decodeParams(params)));
  const keys = Object.keys(byX[0]?.[0] ?? {});
  const tied = swept
    ? keys.filter((key) => byX.every((own) => own.every((params) => params[key] === own[0]?.[key])))
    : [];
  const untied = cells.map((cell) => {
    const own = Object.entries(decodeParams(cell.params)).filter(([key]) => !tied.includes(key));
    return {...cell, x: xOf(cell), params: encodeParams(Object.fromEntries(own))};
  });
  const describe = distinguish(untied);
  const points = untied.map((cell) => {
    const name = describe(cell) || cell.variant || cell.name;
    return {name, series: swept ? name : cell.variant, x: cell.x, value: cell.median};
  });
  const names = [...new Set(points.map(({name}) => name))];
  const most = swept ? MOST_LINES : MOST_BARS;
  const drawn = points.filter(({name}) => names.indexOf(name) < most);
  return figure(swept ? `${metric} against ${swept}` : metric, rowsOf(cells), {
    ...(swept ? lines(drawn, [swept, metric], format) : bars(drawn, metric, format)),
    ...fromTable(shown, "summaries", `metric = ${sqlString(metric)}`),
    id: `metric-${index + 1}`,
    columns: columnsFor(cells),
    caption: `${cells.some(({samples}) => samples > 1) ? "Each value is the median of its samples." : "Each value is a single reading."}${
      names.length > most ? ` The chart has the first ${most} of ${names.length} series, and the table all.` : ""
    }`
  });
}

export function describeTable({summaries}: Shown): string {
  const count = (key: "metric" | "variant"): string =>
    formatCount(new Set(summaries.map((cell) => cell[key])).size, key);
  return `${formatCount(summaries.length, "value")}, of ${count("variant")} and ${count("metric")}.`;
}

/** A chart for each of a table's first metrics, and the rest as rows. */
export function tableFigures(shown: Shown): HTMLElement[] {
  const metrics = groups(shown.summaries, ({metric, unit}) => `${metric}\n${unit}`).map(([, cells]) => cells);
  const rest = metrics.slice(MOST_CHARTS).flat();
  return [
    ...metrics.slice(0, MOST_CHARTS).map((cells, index) => metricFigure(shown, cells, index)),
    ...(rest.length > 0 ? [cellsTable(shown, "values", "Other metrics", rest)] : [])
  ];
}

function compiledRows({summaries}: Shown) {
  return groups(summaries, ({name, variant}) => `${name}\n${variant}`).map(([, cells]) => {
    const {short_name, name, variant: arch} = cells[0] as Summary;
    const figures = Object.fromEntries(cells.map(({metric, max}) => [metric, max]));
    return {short_name, name, arch, ...figures, spills: Boolean(figures.spill_store_bytes || figures.spill_load_bytes)};
  });
}

export function describeCompiled(shown: Shown): string {
  const rows = compiledRows(shown);
  const archs = listOf(new Set(rows.map(({arch}) => arch)));
  return `${formatCount(new Set(rows.map(({name}) => name)).size, "kernel")}, compiled for ${archs}.`;
}

export function compiledFigures(shown: Shown): HTMLElement[] {
  const rows = compiledRows(shown).sort((a, b) => Number(b.spills) - Number(a.spills));
  const spilling = rows.filter(({spills}) => spills);
  const named = spilling
    .slice(0, 3)
    .map(({short_name, arch}, i) => html.fragment`${i ? ", " : ""}<code>${short_name}</code> on ${arch}`);
  const more = spilling.length > 3 ? ` and ${spilling.length - 3} more` : "";
  const table = tableFigure("Kernels, as compiled", rows, {
    id: "resources",
    caption:
      "Registers are per thread, and the rest is in bytes. The log has no block sizes, so it gives no occupancy.",
    columns: {
      ...{short_name: KERNEL, arch: "arch", registers: "registers", static_smem_bytes: "static shared"},
      ...{stack_bytes: "stack", spill_store_bytes: "spill stores", spill_load_bytes: "spill loads"}
    },
    ...fromTable(shown, "summaries")
  });
  return spilling.length > 0
    ? [notice("spills", "warning", html.fragment`Registers spill in ${named}${more}.`), table]
    : [table];
}
