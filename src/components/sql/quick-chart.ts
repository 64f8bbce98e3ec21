// A first look at a query's rows: one column against another.

import * as Inputs from "npm:@observablehq/inputs";
import * as Plot from "npm:@observablehq/plot";
import {html} from "npm:htl";
import {formatNumber} from "../../core/format.js";
import {type SqlResult, sqlText} from "../../core/sql/result.js";
import {ACCENT} from "../charts/colours.js";
import {textWidth} from "../charts/plot.js";
import {figure} from "../figure/figure.js";
import type {Source} from "../figure/sources.js";
import {type Control, linked} from "../page/linked.js";

const NONE = "(none)";
const MOST_DOTS = 10_000;
const MOST_CATEGORIES = 60;
const MOST_SERIES = 12;

type Row = SqlResult["rows"][number];
const distinct = (rows: Row[], column: string): string[] => [...new Set(rows.map((row) => sqlText(row[column])))];

function dots(rows: Row[], [x = "", y = "", series = ""]: string[], numericX: boolean, sources: Source[]): HTMLElement {
  const label = (row: Row): string => sqlText(row[x]);
  const labels = numericX ? [] : distinct(rows, x).slice(0, MOST_CATEGORIES);
  const placed = (row: Row): boolean => (numericX ? Number.isFinite(row[x]) : labels.includes(label(row)));
  const drawn = rows.filter((row) => Number.isFinite(row[y]) && placed(row)).slice(0, MOST_DOTS);
  const dot = {fill: series === NONE ? ACCENT : (row: Row) => sqlText(row[series]), tip: true};
  const marginLeft = numericX ? 64 : Math.min(180, textWidth(labels) + 14);
  const left = `Only ${formatNumber(drawn.length)} of the ${formatNumber(rows.length)} rows are drawn; the table and the CSV have all.`;
  return figure(`${y} by ${x}`, rows, {
    ...{id: "quick-chart", sources, sql: "", marginLeft, grid: true, color: {legend: series !== NONE}},
    caption: drawn.length < rows.length ? left : "One dot for each row.",
    ...(numericX
      ? {height: 340, y: {zero: true}, marks: [Plot.dot(drawn, {x, y, ...dot})]}
      : {
          x: {zero: true, ticks: 4},
          y: {type: "point", domain: labels, label: x},
          marks: [
            Plot.axisY({label: null, textOverflow: "ellipsis-middle", lineWidth: (marginLeft - 10) / 11.2}),
            Plot.dot(drawn, {x: y, y: label, ...dot})
          ]
        })
  });
}

/** Nothing where no column after the first is a number. */
export function quickChart({columns, rows}: SqlResult, sources: Source[]): Node | null {
  const numeric = columns.filter((column) => rows.some((row) => typeof row[column] === "number"));
  const value = numeric.find((column) => column !== columns[0]);
  if (value === undefined) return null;
  const groupings = columns.filter((column) => distinct(rows, column).length <= MOST_SERIES);
  const grouping = groupings.find(
    (column) => column !== columns[0] && !numeric.includes(column) && distinct(rows, column).length > 1
  );
  const controls: Control<string>[] = [
    linked("x", Inputs.select(columns, {label: "Against"})),
    linked("y", Inputs.select(numeric, {label: "Value", value})),
    linked("series", Inputs.select([NONE, ...groupings], {label: "Colour", value: grouping}))
  ];
  const place = html`<div></div>`;
  const redraw = (): void => {
    const keys = controls.map((control) => control.value);
    place.replaceChildren(dots(rows, keys, numeric.includes(keys[0] as string), sources));
  };
  for (const control of controls) control.addEventListener("input", redraw);
  redraw();
  return html`<div><div class="controls-row">${controls}</div>${place}</div>`;
}
