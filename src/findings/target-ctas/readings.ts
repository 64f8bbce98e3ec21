// The quantities that the TARGET_CTAS claims and charts are made of.

import {least} from "d3-array";
import {BASELINE_TARGET, throughputRatio} from "../../core/attention/decode.js";
import {formatNumber} from "../../core/format.js";
import {cellOf, cellsOf, summarize} from "../../core/runs/cells.js";
import {oncePerRun} from "../../core/runs/memo.js";
import type {Params} from "../../core/runs/params.js";
import type {Reported} from "../../core/runs/reported.js";
import type {Run} from "../../core/runs/run.js";
import {type Estimate, medianOf, paired, pairedRatio, type Rounds} from "../../core/statistics/statistics.js";
import {jobOf, type Load, REPORTED_TARGET, type Schedule, selectorOf, TARGETS} from "./loads.js";

export {fillAt, fillGain} from "../../core/attention/target-change.js";

export function describeLoad({batch, context, ragged}: Load): string {
  return `batch ${batch}, context ${formatNumber(context)}${ragged ? ", ragged" : ""}`;
}

const keyOf = (variant: string, params: Params): string =>
  `${variant} ${params.target_ctas} ${params.ctas_per_sm} ${params.batch} ${params.context} ${params.ragged}`;

// A run has hundreds of cells and a page reads them all many times over, so they are looked up, not searched for.
const timingsOf = oncePerRun(
  (run) => new Map(cellsOf(run, "duration").map(({variant, params, rounds}) => [keyOf(variant, params), rounds]))
);

/** The whole job's time in each round. Empty where the run lacks the cell. */
export function roundsOf(run: Run, schedule: Schedule, {batch, context, ragged}: Load, ctasPerSm?: number): Rounds {
  const {variant, settings} = jobOf(schedule, ctasPerSm);
  return timingsOf(run).get(keyOf(variant, {batch, context, ragged: Number(ragged), ...settings})) ?? new Map();
}

export function gain(
  run: Run,
  load: Load,
  {of, over, ctasPerSm}: {of: Schedule; over: Schedule; ctasPerSm?: number}
): Estimate | undefined {
  return pairedRatio(roundsOf(run, over, load, ctasPerSm), roundsOf(run, of, load, ctasPerSm));
}

export function medianNs(run: Run, schedule: Schedule, load: Load): number | undefined {
  return medianOf(roundsOf(run, schedule, load).values());
}

/** The fixed target with the lowest median. Undefined unless the run timed them all. */
export const bestTarget = oncePerRun((run, load: Load): number | undefined => {
  const times = new Map(TARGETS.map((target) => [target, medianNs(run, target, load)]));
  return [...times.values()].includes(undefined) ? undefined : least(TARGETS, (target) => times.get(target));
});

/** A schedule's time over that of the best fixed target. */
export function overBest(run: Run, schedule: Schedule, load: Load): Estimate | undefined {
  const best = bestTarget(run, load);
  return best === undefined ? undefined : gain(run, load, {of: best, over: schedule});
}

/** What the report changed. */
export const CHANGE = {of: REPORTED_TARGET, over: BASELINE_TARGET};

/** The claims that together make the wave model's prediction for 132 SMs, by id, with the part that each tests. */
export const PREDICTION = {
  "512-helps-at-48-and-80": "The gain",
  "512-hurts-at-96": "The loss",
  "batch-64-is-unchanged": "The control"
};

export function reportedGain(table: Reported[], batch: number): number | undefined {
  const at = (target: number) => ({variant: jobOf(target).variant, where: {batch, target_ctas: target}});
  return throughputRatio(table, at(CHANGE.of), at(CHANGE.over));
}

/** The main kernel alone, and what the combine adds to it within each round. */
export function breakdown(run: Run, schedule: Schedule, load: Load): {main: Estimate; combine: Estimate} | undefined {
  const alone = cellOf(run, "main_duration", selectorOf(schedule, load));
  const combine = alone && paired(roundsOf(run, schedule, load), alone.rounds, (whole, main) => whole - main);
  return combine && {main: summarize(alone), combine};
}
