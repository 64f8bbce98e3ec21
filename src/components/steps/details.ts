// The figures that follow a step's breakdown: its ranks, its gaps, its kernels, and what a change did to it.

import * as Plot from "npm:@observablehq/plot";
import {html} from "npm:htl";
import {formatDuration} from "../../core/format.js";
import {shortName} from "../../core/import/short-name.js";
import type {StepChanges} from "../../core/steps/changes.js";
import {COMMUNICATION, OTHER} from "../../core/steps/groups.js";
import type {StepReport} from "../../core/steps/report.js";
import {batchName, formatChange} from "../../core/steps/words.js";
import {ACCENT, MUTED, PAPER} from "../charts/colours.js";
import {tickOf} from "../charts/plot.js";
import {timeColumn} from "../figure/columns.js";
import {figure, tableFigure} from "../figure/figure.js";
import {KERNEL} from "../imported/shown.js";
import {changeColumn, credit, groupColour, rowChart, type Steps} from "./figures.js";

export function batchesTable(steps: Steps): HTMLElement {
  const {batches, prefill} = steps.report;
  const apart = prefill.map(
    ({phase, steps, wall_ns}) => ` Kept apart: ${steps} ${phase}, of ${formatDuration(wall_ns)} on average.`
  );
  return tableFigure("Busy and idle time", batches, {
    ...{id: "step-times", ...credit(steps)},
    columns: {
      ...{batch: "batch", steps: "steps", wall_ns: timeColumn("wall"), busy_ns: timeColumn("busy")},
      ...{idle_ns: timeColumn("idle inside"), gap_ns: timeColumn("idle between")}
    },
    caption: `A step runs from its first kernel's start to its last one's end. Overlapping streams count once in its busy time.${apart.join("")}`
  });
}

export function ranksFigure(steps: Steps): HTMLElement {
  const {ranks, slowest_rank} = steps.report;
  const legend = [
    {label: "compute", colour: ACCENT},
    {label: "in collectives", colour: groupColour(COMMUNICATION)}
  ];
  const drawn = ranks.flatMap(({rank, compute_ns, communication_ns}) =>
    legend.map((key, i) => ({
      ...key,
      name: `rank ${rank}${rank === slowest_rank ? ", slowest" : ""}`,
      ns: i ? communication_ns : compute_ns
    }))
  );
  const title = ({name, label, ns}: (typeof drawn)[number]): string => `${name}\n${label}: ${formatDuration(ns)}`;
  const chart = rowChart(
    drawn.map(({name}) => name),
    {
      x: {label: "time in one step", tickFormat: tickOf(formatDuration)},
      marks: [Plot.barX(drawn, {x: "ns", y: "name", fill: "colour", stroke: PAPER, title, tip: true})]
    }
  );
  return figure("Compute and collectives, by rank", ranks, {
    ...{id: "step-ranks", ...credit(steps), legend, chart},
    columns: {rank: "rank", compute_ns: timeColumn("compute"), communication_ns: timeColumn("in collectives")},
    caption:
      "A rank that arrives early waits inside the collective, so the one with the least time there holds up the rest."
  });
}

export type Gap = StepReport["gaps"][number];

export function gapsTable(steps: Steps, show: (gap: Gap) => void): HTMLElement {
  const {gaps, ranks} = steps.report;
  const kernel = (label: string) => ({label, format: (name: string) => KERNEL.format(shortName(name), {name})});
  const where = (step: number, gap: Gap): Node =>
    html`<button type="button" class="tool" title="Show it on the timeline" onclick=${() => show(gap)}>${gap.between_steps ? "before" : "in"} step ${step}</button>`;
  return tableFigure("The longest gaps", gaps, {
    ...{id: "step-gaps", ...credit(steps), empty: "The GPU was never idle."},
    columns: {
      ...{
        duration_ns: timeColumn("gap"),
        step: {label: "where", format: where},
        batch: "batch",
        ...(ranks.length > 1 && {rank: "rank"})
      },
      ...{after_kernel: kernel("after"), before_kernel: kernel("before")}
    },
    caption:
      "Stretches in which no kernel ran: the longest inside steps, then the longest between them. A copy may have run meanwhile."
  });
}

const KERNEL_COLUMNS = {
  short_name: KERNEL,
  group: "group",
  batch: "batch",
  launches: "launches",
  ns: timeColumn("time")
};

export function otherTable(steps: Steps): HTMLElement {
  const {group: _, ...columns} = KERNEL_COLUMNS;
  const rows = steps.report.kernels.filter(({group}) => group === OTHER);
  return tableFigure("What fell into other", rows, {
    ...{id: "step-other", ...credit(steps), columns, empty: "Nothing: every kernel has a group."},
    caption: "No pattern matches these. Add one to data/kernel-groups.csv, and every run is regrouped."
  });
}

export function kernelsTable(steps: Steps): HTMLElement {
  return tableFigure("Each kernel in one step", steps.report.kernels, {
    ...{id: "step-kernels", ...credit(steps), columns: KERNEL_COLUMNS},
    caption: "Means for one step on one rank, the longest first at each batch."
  });
}

export function changeFigures(changes: StepChanges, sides: Pick<Steps, "sources">): HTMLElement[] {
  const common = {...credit(sides), units: {change_ns: "ns"}, empty: "The two sides have no batch in common."};
  const times = {
    batch: "batch",
    before_ns: timeColumn("before"),
    after_ns: timeColumn("after"),
    change_ns: changeColumn("change")
  };
  const batch = changes.batches.at(-1)?.batch ?? null;
  const drawn = changes.groups.filter((row) => row.batch === batch);
  const chart = rowChart(
    drawn.map(({group}) => group),
    {
      marginRight: 72,
      x: {label: "change in one step", tickFormat: tickOf(formatChange)},
      marks: [
        Plot.barX(drawn, {x: "change_ns", y: "group", fill: ({group}) => groupColour(group)}),
        Plot.ruleX([0], {stroke: MUTED}),
        Plot.text(drawn, {
          ...{x: ({change_ns}) => Math.max(0, change_ns), y: "group", text: ({change_ns}) => formatChange(change_ns)},
          ...{textAnchor: "start", dx: 5}
        })
      ]
    }
  );
  return [
    figure("Before against after, by group", changes.groups, {
      ...{id: "step-changes", ...common, chart, columns: {group: "group", ...times}},
      caption: `At ${batchName(batch)}; the table has every batch that both sides have. These are differences of means, with no test of chance.`
    }),
    tableFigure("Before against after, by kernel", changes.kernels, {
      ...{id: "kernel-changes", ...common, columns: {short_name: KERNEL, ...times}},
      caption: "The largest change first. A kernel that one side lacks takes no time there."
    })
  ];
}
