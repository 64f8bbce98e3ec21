// What `steps` prints.

import {formatCount, formatDuration} from "../../../src/core/format.js";
import {shortName} from "../../../src/core/import/short-name.js";
import type {StepChanges} from "../../../src/core/steps/changes.js";
import {OTHER} from "../../../src/core/steps/groups.js";
import type {StepReport} from "../../../src/core/steps/report.js";
import {batchName, describeChanges, describeSteps, formatChange, spanning} from "../../../src/core/steps/words.js";
import {printLines, printSection} from "../print.js";

const MOST_BATCHES = 8;
const MOST_ROWS = 10;

const orBlank = (ns: number | null, format = formatDuration): string => (ns === null ? "" : format(ns));

/** A column for each batch; of many, for some that span them. */
function groupRows({batches, groups, slopes}: StepReport): Record<string, unknown>[] {
  const shown = spanning(batches, MOST_BATCHES).map(({batch}) => batch);
  return [...new Set(groups.map(({group}) => group))].map((group) => {
    const own = groups.filter((row) => row.group === group && shown.includes(row.batch));
    const slope = slopes.find((row) => row.group === group);
    return {
      group,
      ...Object.fromEntries(own.map(({batch, ns}) => [batchName(batch), formatDuration(ns)])),
      ...(slope && {
        "a further request": formatChange(slope.ns_per_request),
        "95% interval":
          [slope.low, slope.high].flatMap((end) => orBlank(end, formatChange) || []).join(" to ") || "too few steps"
      })
    };
  });
}

export function printReport(report: StepReport): void {
  const {batches, ranks, gaps, kernels, prefill} = report;
  printLines(describeSteps(report));
  printSection(
    "One step on one rank:",
    batches.map(({batch, steps, wall_ns, busy_ns, idle_ns, gap_ns}) => ({
      ...{batch: batch ?? "unknown", steps, wall: formatDuration(wall_ns), busy: formatDuration(busy_ns)},
      ...{idle: formatDuration(idle_ns), "idle between steps": orBlank(gap_ns)}
    }))
  );
  printSection("Kernel time by group:", groupRows(report));
  const other = kernels.filter(({group}) => group === OTHER).sort((a, b) => b.ns - a.ns);
  printSection(
    "In other (add patterns to data/kernel-groups.csv):",
    other
      .filter(({name}, i) => other.findIndex((row) => row.name === name) === i)
      .map(({short_name, ns}) => ({kernel: short_name, "a step, at most": formatDuration(ns)}))
  );
  if (other.length === 0) printLines(["", "No kernel fell into other."]);
  printSection(
    "By rank:",
    (ranks.length > 1 ? ranks : []).map(({rank, compute_ns, communication_ns}) => ({
      ...{rank, compute: formatDuration(compute_ns), collectives: formatDuration(communication_ns)}
    }))
  );
  printSection(
    "The longest gaps:",
    [false, true]
      .flatMap((between) => gaps.filter((gap) => gap.between_steps === between).slice(0, MOST_ROWS / 2))
      .map(({duration_ns, between_steps, step, batch, rank, after_kernel, before_kernel}) => ({
        ...{gap: formatDuration(duration_ns), where: `${between_steps ? "before" : "in"} step ${step}`, batch, rank},
        ...{after: shortName(after_kernel), before: shortName(before_kernel)}
      }))
  );
  for (const {phase, steps, wall_ns} of prefill) {
    printLines(["", `Kept apart: ${formatCount(steps, `${phase} step`)}, of ${formatDuration(wall_ns)} on average.`]);
  }
}

export function printChanges(changes: StepChanges): void {
  const times = ({batch, before_ns, after_ns, change_ns}: StepChanges["batches"][number]) => ({
    ...{batch, before: formatDuration(before_ns), after: formatDuration(after_ns), change: formatChange(change_ns)}
  });
  printLines(["", ...describeChanges(changes)]);
  printSection(
    "Before against after, by group:",
    changes.groups.map((row) => ({group: row.group, ...times(row)}))
  );
  const largest = changes.kernels.filter((row) => Math.round(row.change_ns) !== 0).slice(0, MOST_ROWS);
  printSection(
    "The kernels that changed most:",
    largest.map((row) => ({kernel: row.short_name, ...times(row)}))
  );
}
