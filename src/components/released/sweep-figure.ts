// A chart that any finding can use as it is: each variant's time along one parameter of the sweep.

import {formatDuration} from "../../core/format.js";
import {cellsOf, summarize} from "../../core/runs/cells.js";
import {describeParams, type Param} from "../../core/runs/params.js";
import type {Run} from "../../core/runs/run.js";
import {variantColour} from "../charts/colours.js";
import {estimateColumns} from "../figure/columns.js";
import {figure} from "../figure/figure.js";
import {cellSql} from "../figure/queries.js";
import {measuredSource} from "../figure/sources.js";
import {barChart} from "./bar-chart.js";
import {lineChart} from "./line-chart.js";

/** A variant gets one line for each value of the other parameters that it was timed at. Text gets bars. */
export function sweepFigure({run}: {run?: Run}, parameter: string): HTMLElement {
  const cells = (run ? cellsOf(run, "duration") : []).filter(({params}) => parameter in params);
  const rows = cells.map((cell) => {
    const varies = ([key, value]: [string, Param]): boolean =>
      key !== parameter && cells.some(({variant, params}) => variant === cell.variant && params[key] !== value);
    const others = describeParams(Object.fromEntries(Object.entries(cell.params).filter(varies)));
    return {
      variant: cell.variant,
      series: `${cell.variant} ${others}`.trim(),
      x: cell.params[parameter] as Param,
      ...summarize(cell)
    };
  });
  const marks = rows.map((row) => ({...row, colour: variantColour(row.variant)}));
  const ticks = [...new Set(rows.map(({x}) => x))];
  const bars = ticks.flatMap((tick) =>
    marks.filter(({x}) => x === tick).map((mark) => ({...mark, label: mark.series, group: `${parameter} ${tick}`}))
  );
  return figure({
    id: `time-by-${parameter}`,
    title: `Time by ${parameter}`,
    caption: "The median time of one call. Its 95% interval may be too narrow to see.",
    sources: [measuredSource({run})],
    rows,
    columns: {series: "variant", x: parameter, ...estimateColumns("median", formatDuration)},
    sql: cellSql(run, "duration"),
    empty: "This evidence holds no times.",
    chart: (width) =>
      ticks.every((x) => typeof x === "number")
        ? lineChart(
            marks.map((mark) => ({...mark, x: Number(mark.x)})),
            {
              width,
              x: {label: parameter, log: ticks.every((x) => x > 0), ticks: ticks.length <= 6 ? ticks : undefined},
              y: {label: "time", log: true, format: formatDuration}
            }
          )
        : barChart(bars, {width, axis: "time", format: formatDuration})
  });
}
