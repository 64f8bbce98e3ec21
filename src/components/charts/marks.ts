// Compound marks for rows with an `estimate`, a `low` and a `high`.

import * as Plot from "npm:@observablehq/plot";
import {formatNumber, formatSpeedup} from "../../core/format.js";
import type {Estimate} from "../../core/statistics/statistics.js";
import {ACCENT, INK, PAPER} from "./colours.js";

interface Channels {
  /** The column of the series, which gives its colour. */
  stroke?: string;
  fx?: string;
  fy?: string;
}

const INTERVAL = {channels: {"95% from": "low", to: "high"}};
const digits = (value: number): string => formatNumber(value);
const tipFor = (value: "x" | "y") => ({format: {[value]: digits, "95% from": digits, to: digits}});

const LABEL_GAP = 14;

/** Moves labels down, in their order, until none overlaps the one above. */
const spreadLabels: Plot.RenderFunction = (index, scales, values, dimensions, context, next) => {
  const y = Array.from(values.y as number[]);
  let floor = -Infinity;
  for (const i of Array.from(index).sort((a, b) => (y[a] as number) - (y[b] as number))) {
    y[i] = floor = Math.max(y[i] as number, floor + LABEL_GAP);
  }
  return next?.(index, scales, Object.assign({}, values, {y}), dimensions, context) ?? null;
};

/** A line of estimates with its 95% band, dots and tooltips. A series is labelled at its end: leave a `marginRight`. */
export function intervalLine(
  rows: Plot.Data,
  {x, stroke, label = stroke, ...facets}: Channels & {x: string; label?: string | null}
): Plot.Markish {
  const at = {x, y: "estimate", z: stroke, ...facets};
  const colour = stroke ?? ACCENT;
  const end = {...at, text: label, fill: colour, textAnchor: "start", dx: 8, render: spreadLabels} as const;
  return [
    Plot.areaY(rows, {...at, y1: "low", y2: "high", fill: colour, fillOpacity: 0.2, sort: x}),
    Plot.line(rows, {...at, stroke: colour, strokeWidth: 2, sort: x}),
    Plot.dot(rows, {...at, fill: colour, stroke: PAPER, r: 4, ...INTERVAL, tip: tipFor("y")}),
    label ? Plot.text(rows, Plot.selectMaxX(end)) : null
  ];
}

/** One row a dot, with its 95% interval as a line through it, and its value beside it. */
export function intervalDot(
  rows: Plot.Data,
  {y, stroke = ACCENT, format = digits, ...facets}: Channels & {y: string; format?: ((value: number) => string) | null}
): Plot.Markish {
  const at = {x: "estimate", y, ...facets};
  return [
    Plot.ruleY(rows, {...facets, y, x1: "low", x2: "high", stroke, strokeWidth: 2}),
    Plot.dot(rows, {...at, fill: stroke, r: 4, ...INTERVAL, tip: tipFor("x")}),
    format &&
      Plot.text(rows, {
        ...{...at, x: ({estimate, high}) => high ?? estimate, text: ({estimate}) => format(estimate)},
        ...{fill: stroke, textAnchor: "start", dx: 9}
      })
  ];
}

/**
 * Speed-ups as bars from 1×, labelled "60% slower" or "1.17× faster" on the other side of that line. A bar is hollow if
 * its row's `kind` is reported or modelled. Leave an `inset` of about 30 on `y` for the labels.
 */
export function speedupBars(rows: Plot.Data, {x, fill = ACCENT}: {x: string; fill?: string}): Plot.Markish {
  const fillOpacity = ({kind}: {kind?: string}): number => (kind === "reported" || kind === "modelled" ? 0.15 : 1);
  const label = {x, text: ({estimate}: {estimate: number}) => formatSpeedup(estimate).replace(" ", "\n")};
  // A label stands across the line from its bar, and clear of an interval that crosses the line.
  const above = {y: ({high}: Partial<Estimate>) => Math.max(1, high ?? 1), lineAnchor: "bottom", dy: -8} as const;
  const below = {y: ({low}: Partial<Estimate>) => Math.min(1, low ?? 1), lineAnchor: "top", dy: 8} as const;
  return [
    Plot.barY(rows, {x, y1: 1, y2: "estimate", fill, fillOpacity, stroke: fill, insetLeft: 6, insetRight: 6}),
    Plot.ruleX(rows, {x, y1: "low", y2: "high", stroke: INK, strokeWidth: 2}),
    Plot.ruleY([1]),
    Plot.text(rows, {...label, ...above, filter: ({estimate}) => estimate < 1}),
    Plot.text(rows, {...label, ...below, filter: ({estimate}) => estimate >= 1}),
    Plot.tip(rows, Plot.pointerX({x, y: "estimate", ...INTERVAL, ...tipFor("y")}))
  ];
}
