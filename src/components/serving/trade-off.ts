// Throughput against latency, for a captured sweep and for an imported one.

import * as Plot from "npm:@observablehq/plot";
import {formatDuration, formatNumber, formatReading} from "../../core/format.js";
import type {Estimate} from "../../core/statistics/statistics.js";
import {MUTED, PAPER} from "../charts/colours.js";
import {HALO, tickOf, tip} from "../charts/plot.js";
import {estimateColumns, timeColumn} from "../figure/columns.js";
import {figure} from "../figure/figure.js";
import type {Wording} from "../figure/frame-for.js";

/** The estimate is of output tokens a second, and `latency` is in nanoseconds. */
export interface TradeOff extends Partial<Estimate> {
  series: string;
  load: number;
  latency: number;
  estimate: number;
}

const LATENCIES: Record<string, string> = {
  tpot: "time per output token",
  itl: "time between tokens",
  e2e_latency: "request latency",
  ttft: "time to first token"
};

/** The first that the results have. Tools differ in what they report. */
export const usualLatency = (has: (metric: string) => boolean): string | undefined =>
  Object.keys(LATENCIES)
    .flatMap((name) => [`median_${name}`, `mean_${name}`])
    .find(has);

/** `p99 time to first token`, for `p99_ttft`. */
const describeLatency = (metric: string): string =>
  metric.replace(/_(\w+)$/, (_, name) => ` ${LATENCIES[name] ?? name}`);

/** Each line joins one series' points in the order of their load. */
export function tradeOffFigure(
  rows: TradeOff[],
  {metric, load, ...wording}: {metric: string; load: string} & Wording<TradeOff>
): HTMLElement {
  const latency = describeLatency(metric);
  const at = {x: "latency", y: "estimate"};
  const ranged = rows.some(({low}) => typeof low === "number");
  const title = ({series, load: value, latency: ns, estimate, low = null, high = null}: TradeOff): string =>
    `${series}\n${load}: ${formatNumber(value)}\n${formatReading({estimate, low, high}, "tokens/s")}\n${formatDuration(ns)}`.trim();
  return figure("Throughput against latency", rows, {
    id: "throughput-by-latency",
    caption: `Up and to the left is better. A point is labelled with its ${load}${ranged ? ", and its bar is the throughput's 95% interval" : ""}.`,
    columns: {
      ...{series: "variant", load, latency: timeColumn(latency)},
      ...(ranged ? estimateColumns("output tokens/s", formatNumber) : {estimate: "output tokens/s"})
    },
    ...wording,
    ...{height: 320, marginLeft: 56},
    x: {label: latency, inset: 20, ticks: 4, tickFormat: tickOf(formatDuration)},
    y: {label: "output tokens/s", inset: 14, grid: true, ticks: 5},
    color: {legend: rows.some(({series}) => series !== rows[0]?.series)},
    marks: [
      Plot.ruleX(ranged ? rows : [], {x: "latency", y1: "low", y2: "high", stroke: "series", strokeOpacity: 0.6}),
      Plot.line(rows, {...at, stroke: "series", strokeWidth: 2, sort: "load"}),
      Plot.dot(rows, {...at, fill: "series", stroke: PAPER, r: 4}),
      Plot.text(rows, {...at, text: (row) => formatNumber(row.load), dx: -11, dy: -9, fill: MUTED, ...HALO}),
      tip(rows, Plot.pointer(at), title)
    ]
  });
}
