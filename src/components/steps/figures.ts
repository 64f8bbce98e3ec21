// Where a step goes and what grows with the batch, as figures for the Steps page and for any finding.

import * as Plot from "npm:@observablehq/plot";
import {group, max, sum} from "npm:d3";
import {formatDuration} from "../../core/format.js";
import type {ImportedSets} from "../../core/import/sets.js";
import type {Run} from "../../core/runs/run.js";
import type {Traced} from "../../core/steps/parts.js";
import {tracesOf} from "../../core/steps/readings.js";
import {type StepReport, stepReport} from "../../core/steps/report.js";
import {batchName, formatChange, spanning} from "../../core/steps/words.js";
import {MUTED, PAPER, variantColour} from "../charts/colours.js";
import {intervalDot, intervalLine} from "../charts/marks.js";
import {namedRows} from "../charts/named-rows.js";
import {NARROW, textWidth, tickOf} from "../charts/plot.js";
import {timeColumn} from "../figure/columns.js";
import {type ChartOptions, figure} from "../figure/figure.js";
import {plotted} from "../figure/plotted.js";
import {importedSource, measuredSource, type Source} from "../figure/sources.js";
import {bars} from "../imported/plots.js";

export interface Steps {
  report: StepReport;
  sources: (Source | undefined)[];
}

export const groupColour = (name: string): string => variantColour(name.replace(/^idle between.*/, "between"));

export function stepsOfTraces(traces: Traced[]): Steps {
  return {report: stepReport(traces), sources: traces.map(importedSource)};
}

/** The traces that a run's capture took of one variant, or an imported set. Where there is only one, it needs no name. */
export function stepsOf(evidence: Run | ImportedSets | undefined, name?: string): Steps {
  const steps = stepsOfTraces(tracesOf(evidence, name));
  const captured = evidence && "info" in evidence && measuredSource({run: evidence as Run});
  return captured ? {...steps, sources: [captured]} : steps;
}

/** A dropped file's rows get no link to the SQL page, which would carry them to the server. */
export const credit = ({sources}: Pick<Steps, "sources">) => ({
  sources,
  sql: sources.every((source) => source?.run_id) ? undefined : "",
  empty: "This evidence holds no decode step."
});

/** A chart with a row for each name. Its marks give their own colours, unless `color` says otherwise. */
export function rowChart(names: string[], {x, ...options}: Plot.PlotOptions): (width: number) => Element {
  return (width) =>
    plotted({
      width,
      ...namedRows(names, width),
      color: {type: "identity"},
      x: {ticks: width < NARROW ? 3 : 5, ...x},
      ...options
    });
}

export const changeColumn = (label: string) => ({label, format: formatChange});

type Overrides = ChartOptions<object>;

const MOST_BARS = 12;
const MOST_LINES = 5;

function stacked(rows: {batch: number | null; group: string; ns: number}[]): (width: number) => Element {
  const batches = spanning([...group(rows, ({batch}) => batch).keys()], MOST_BARS);
  const drawn = rows.filter(({batch}) => batches.includes(batch)).map((row) => ({...row, name: batchName(row.batch)}));
  const totals = Array.from(
    group(drawn, ({name}) => name),
    ([name, own]) => ({name, ns: sum(own, ({ns}) => ns)})
  );
  const title = ({group, name, ns}: (typeof drawn)[number]): string => `${group}\n${name}: ${formatDuration(ns)}`;
  return rowChart(
    totals.map(({name}) => name),
    {
      marginRight: 60,
      x: {label: "time in one step", tickFormat: tickOf(formatDuration)},
      marks: [
        Plot.barX(drawn, {
          x: "ns",
          y: "name",
          fill: (row) => groupColour(row.group),
          stroke: PAPER,
          strokeWidth: 0.5,
          title,
          tip: true
        }),
        Plot.text(totals, {x: "ns", y: "name", text: ({ns}) => formatDuration(ns), textAnchor: "start", dx: 5})
      ]
    }
  );
}

/** A step's time by group and its idle time: a bar for each batch or, of one batch, for each group. */
export function groupsFigure(steps: Steps, overrides?: Overrides): HTMLElement {
  const {batches, groups} = steps.report;
  const rows = batches.flatMap(({batch, idle_ns, gap_ns}) => [
    ...groups.filter((row) => row.batch === batch).map(({group, ns}) => ({batch, group, ns})),
    {batch, group: "idle", ns: idle_ns},
    ...(gap_ns === null ? [] : [{batch, group: "idle between steps", ns: gap_ns}])
  ]);
  const legend = [...new Set(rows.map((row) => row.group))].map((label) => ({label, colour: groupColour(label)}));
  const named = rows.map(({group, ns}) => ({name: group, value: ns, series: groupColour(group)}));
  return figure<object>("Where a step goes", rows, {
    ...{id: "step-groups", ...credit(steps), columns: {batch: "batch", group: "group", ns: timeColumn("time")}},
    ...(batches.length > 1 ? {legend, chart: stacked(rows)} : bars(named, "time in one step", formatDuration)),
    caption:
      "Means for one step on one rank. They can add up to more than the step: the idle time between steps is drawn too, and kernels that overlap each count in full.",
    ...overrides
  });
}

const inMs = (ns: number | null): number | null => ns && ns / 1e6;

/** The largest groups' times against the batch, and where the largest changes. */
export function growthFigure(steps: Steps, overrides?: Overrides): HTMLElement {
  const {groups, crossovers} = steps.report;
  const rows = groups.filter(({batch}) => batch !== null);
  const names = [...new Set(rows.map((row) => row.group))].slice(0, MOST_LINES);
  const drawn = rows
    .filter((row) => names.includes(row.group))
    .map(({group, batch, ns, low, high}) => ({group, batch, estimate: ns / 1e6, low: inMs(low), high: inMs(high)}));
  const sizes = [...new Set(rows.map(({batch}) => batch as number))];
  const marked = crossovers.slice(0, 1);
  return figure<object>("Each group's time against the batch", rows, {
    ...{id: "step-growth", ...credit(steps), height: 320, marginRight: textWidth(names) + 16},
    x: {label: "batch (requests)", inset: 8, ...(sizes.length <= 8 && {ticks: sizes, tickFormat: String})},
    y: {label: "time in one step (ms)", domain: [0, max(drawn, ({estimate}) => 1.15 * estimate)], grid: true},
    color: {domain: names, range: names.map(groupColour)},
    marks: [
      Plot.ruleX(crossovers, {x: "batch", stroke: MUTED, strokeDasharray: "3 3"}),
      Plot.text(marked, {
        x: "batch",
        frameAnchor: "top",
        text: ({batch}) => `batch ${Math.round(batch)}`,
        textAnchor: "end",
        dx: -4
      }),
      intervalLine(drawn, {x: "batch", stroke: "group"})
    ],
    columns: {group: "group", batch: "batch", ns: timeColumn("time"), low: timeColumn("low"), high: timeColumn("high")},
    caption: `The largest groups, with 95% intervals; the table has all.${marked.length > 0 ? " A dashed line marks where the largest changes." : ""}`,
    ...overrides
  });
}

/** What one further request adds to each group. */
export function slopesFigure(steps: Steps, overrides?: Overrides): HTMLElement {
  const {slopes, step_slopes} = steps.report;
  const rows = [...slopes, ...step_slopes].map((row) => ({
    ...row,
    group: row.group === "wall" ? "whole step" : row.group
  }));
  const inUs = (ns: number | null): number | null => ns && ns / 1e3;
  const drawn = rows.map(({group, ns_per_request, low, high}) => ({
    group,
    estimate: ns_per_request / 1e3,
    low: inUs(low),
    high: inUs(high)
  }));
  const names = rows.map((row) => row.group);
  const chart = rowChart(names, {
    marginRight: 72,
    x: {label: "time per further request (µs)", inset: 6},
    color: {domain: names, range: names.map((name) => groupColour(name.replace(" step", "")))},
    marks: [
      Plot.ruleX([0], {stroke: MUTED}),
      intervalDot(drawn, {y: "group", stroke: "group", format: (us) => formatChange(us * 1e3)})
    ]
  });
  return figure<object>("The cost of one more request", rows, {
    ...{id: "step-slopes", ...credit(steps), chart, empty: "A slope needs traces at two or more batch sizes."},
    columns: {
      group: "group",
      ns_per_request: changeColumn("per request"),
      low: changeColumn("low"),
      high: changeColumn("high")
    },
    units: {ns_per_request: "ns", low: "ns", high: "ns"},
    caption:
      "The slope of the line through each batch's mean, with its 95% interval. That widens where the means do not lie on a line.",
    ...overrides
  });
}
