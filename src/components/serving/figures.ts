// The two charts of a captured serving run.

import * as Plot from "npm:@observablehq/plot";
import {failedChecks} from "../../core/compare/failures.js";
import {formatNumber, listOf} from "../../core/format.js";
import {type Metric, THROUGHPUT} from "../../core/runs/metrics.js";
import type {Run} from "../../core/runs/run.js";
import {loadResults} from "../../core/serving/results.js";
import {intervalLine} from "../charts/marks.js";
import {textWidth} from "../charts/plot.js";
import {estimateColumns} from "../figure/columns.js";
import {figure} from "../figure/figure.js";
import {cellSql} from "../figure/queries.js";
import {measuredSource} from "../figure/sources.js";
import {tradeOffFigure, usualLatency} from "./trade-off.js";

const EMPTY = "This evidence holds no throughput.";
/** A longer name would leave a phone no room for the lines, so it goes in a legend. */
const WIDEST_LABEL = 110;

function absentees(run: Run | undefined): string {
  const failed = new Set(run ? failedChecks(run).map(({variant}) => variant) : []);
  return failed.size > 0 ? ` There is none for ${listOf(failed)}, which failed the check.` : "";
}

export function throughputFigure({run}: {run?: Run}): HTMLElement {
  const rows = (run ? loadResults(run) : []).map(({variant, max_concurrency, throughput, failed}) => ({
    ...{variant, max_concurrency, ...throughput, failed}
  }));
  const ticks = [...new Set(rows.map((row) => row.max_concurrency))];
  const labels = textWidth(rows.map(({variant}) => variant));
  const direct = labels <= WIDEST_LABEL;
  const bars = ticks.length === 1; // a band needs two points
  return figure("Throughput by concurrency", rows, {
    caption: `The median over the server's starts, with its 95% interval if there were several.${absentees(run)}`,
    empty: EMPTY + absentees(run),
    sources: [measuredSource({run})],
    columns: {
      ...{variant: "variant", max_concurrency: "concurrency"},
      ...{...estimateColumns("output tokens/s", formatNumber), failed: "failed requests"}
    },
    sql: cellSql(run, THROUGHPUT),
    ...{height: 320, marginLeft: 56, marginRight: direct ? labels + 16 : 20},
    x: {
      ...{label: "concurrency (requests)", inset: 8, ticks, tickFormat: String},
      type: Number(ticks.at(-1)) > 10 * Number(ticks[0]) ? "log" : "linear"
    },
    y: {label: "output tokens/s", grid: true, ticks: 5, nice: true},
    color: {legend: !direct},
    marks: [
      bars ? Plot.ruleX(rows, {x: "max_concurrency", y1: "low", y2: "high", stroke: "variant"}) : null,
      intervalLine(rows, {x: "max_concurrency", stroke: "variant", label: direct ? "variant" : null})
    ]
  });
}

/** By default, against the median time per output token. */
export function latencyFigure({run}: {run?: Run}, options: {metric?: Metric} = {}): HTMLElement {
  const results = run ? loadResults(run) : [];
  const {metric = usualLatency((name) => results.every(({read}) => read(name))) ?? "median_tpot"} = options;
  const rows = results.flatMap(({variant, max_concurrency, throughput, read}) => {
    const latency = read(metric)?.estimate;
    return latency === undefined ? [] : {series: variant, load: max_concurrency, latency, ...throughput};
  });
  return tradeOffFigure(rows, {
    ...{metric, load: "concurrency", empty: results.length > 0 ? `This run has no ${metric}.` : EMPTY},
    sources: [measuredSource({run})],
    sql: cellSql(run, [THROUGHPUT, metric])
  });
}
