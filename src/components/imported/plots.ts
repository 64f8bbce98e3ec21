// Plot's options for values from another tool's file, whose names may be of any length.

import * as Plot from "npm:@observablehq/plot";
import {extent, schemePaired} from "npm:d3";
import {tickOf} from "../charts/plot.js";

type Format = (value: number) => string;
type Options = Omit<Plot.PlotOptions, "legend" | "title" | "caption">;

export const MOST_LINES = schemePaired.length;
const THEME_COLOURS = 6;

/** A kernel's name has no spaces to wrap at, so a chart shows its two ends. */
export const clipped = (name: string): string => (name.length > 32 ? `${name.slice(0, 21)}…${name.slice(-10)}` : name);

/** Each bar stands under its name and value, which leaves a phone room for both. */
export function bars(
  rows: {name: string; value: number; series: string; remark?: string}[],
  label: string,
  format: Format
): Options {
  type Row = (typeof rows)[number];
  const said = (name: string, {value, remark}: Row): string =>
    [name, format(value), remark].filter(Boolean).join(" · ");
  return {
    ...{height: rows.length * 36 + 56, marginLeft: 8, marginTop: 14},
    x: {label, ticks: 4, tickFormat: tickOf(format)},
    y: {axis: null, type: "band", paddingInner: 0.65, paddingOuter: 0.2},
    marks: [
      Plot.barX(rows, {x: (row) => row.value, y: Plot.indexOf, fill: "series", title: (row) => said(row.name, row)}),
      Plot.text(rows, {y: Plot.indexOf, text: (row) => said(clipped(row.name), row), frameAnchor: "left", dy: -15})
    ]
  };
}

export function lines(
  rows: {series: string; x: number; value: number}[],
  [across, label]: [x: string, y: string],
  format: Format
): Options {
  type Row = (typeof rows)[number];
  const [xs, {size}] = [[...new Set(rows.map(({x}) => x))], new Set(rows.map(({series}) => series))];
  const [least = 0, most = 0] = extent(xs);
  const at = {x: (row: Row) => row.x, y: (row: Row) => row.value};
  const title = ({series, x, value}: Row): string => `${series}\n${across}: ${x}\n${format(value)}`;
  const ticks = xs.length <= 8 && xs.every(Number.isInteger) ? {ticks: xs, tickFormat: String} : {ticks: 5};
  return {
    ...{height: 280, marginLeft: 64},
    x: {label: across, type: least > 0 && most / least > 10 ? "log" : "linear", base: 2, inset: 8, ...ticks},
    y: {label, zero: true, grid: true, ticks: 5, tickFormat: tickOf(format)},
    color: {legend: size > 1, ...(size > THEME_COLOURS && {range: schemePaired})},
    marks: [
      Plot.line(rows, {...at, stroke: "series", strokeWidth: 2, sort: at.x}),
      Plot.dot(rows, {...at, fill: "series", title, tip: true})
    ]
  };
}
