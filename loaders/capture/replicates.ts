// A process keeps its luck, such as where its buffers and code lie, for as long as it lives. So the sweep runs in
// several, one after another, and they share its rounds.

import {max} from "d3-array";
import type {Experiment, GateCase, Shape} from "../../src/core/claims/finding.js";
import {type HarnessRecord, recordsOf} from "../../src/core/formats/records.js";
import {isFact} from "../../src/core/runs/metrics.js";
import {encodeParams} from "../../src/core/runs/params.js";
import type {Method} from "../../src/core/runs/run.js";
import {kindOf, METHOD} from "./method.js";
import {keepJobs, type Replicate} from "./plan.js";
import {failedVariants} from "./trust.js";
import {inTurns, type Turn} from "./turns.js";

/** By the kind of experiment. A server's are its starts. */
export const DEFAULT_REPLICATES = {cuda: 5, command: 1, serving: 3};

/** A record, with the process that printed it and the number that its first round has in the whole run. */
export type Taken = HarnessRecord & {replicate?: number; firstSample?: number};

export const replicatesOf = (experiment: Partial<Experiment>): number =>
  experiment.replicates ?? DEFAULT_REPLICATES[kindOf(experiment)];

const roundsEach = (count: number): number => Math.ceil(METHOD.rounds / count);

/** As a run stores it. */
export function methodOf(experiment: Experiment): Method {
  const replicates = replicatesOf(experiment);
  return replicates === 1 ? METHOD : {...METHOD, rounds: replicates * roundsEach(replicates), replicates};
}

/** A fact on which every process agrees is stored once. One that differs, such as a peer's tuned tile, is kept for each. */
function withoutRepeatedFacts(records: Taken[]): Taken[] {
  const keyOf = (record: Taken): string | undefined =>
    record.type === "measurement" && isFact(record.metric)
      ? JSON.stringify([record.name, record.variant, encodeParams(record.params), record.metric])
      : undefined;
  const [firsts, differing] = [new Map<string | undefined, Taken & {samples: number[]}>(), new Set()];
  for (const record of recordsOf(records, "measurement")) {
    const key = keyOf(record);
    const first = firsts.get(key) ?? record;
    firsts.set(key, first);
    if (key === undefined || first.samples.join() !== record.samples.join()) differing.add(key);
  }
  return records.filter((record) => {
    const key = keyOf(record);
    return key === undefined || differing.has(key) || firsts.get(key) === record;
  });
}

/**
 * Calls `runProcess` once for each replicate and `env`, and gives all their records. A variant that fails a check is
 * left out of the later replicates. The gate and the timelines are the first one's.
 */
export async function inProcesses(
  count: number,
  sweep: Shape[],
  runProcess: (sweep: Shape[], replicate: Replicate, turn: Turn) => Promise<HarnessRecord[]>,
  gate: GateCase[] = []
): Promise<Taken[]> {
  let [taken, firstSample, left]: [Taken[], number, Shape[]] = [[], 0, sweep];
  for (let index = 0; index < count && (index === 0 || left.length > 0); index++) {
    const replicate = {index, count, rounds: roundsEach(count)};
    const work = {gate: index === 0 ? gate : [], sweep: left};
    const records = await inTurns(work, (turn) => runProcess(turn.sweep, replicate, turn), index % 2 === 1);
    const kept = records.filter(({type}) => index === 0 || type !== "timeline");
    taken = taken.concat(kept.map((record) => ({...record, replicate: index, firstSample})));
    firstSample += max(recordsOf(records, "measurement"), ({samples}) => samples.length) ?? 0;
    const failed = failedVariants(records);
    left = keepJobs(left, ({variant}) => !failed.has(variant)).map((shape) => ({
      ...shape,
      jobs: shape.jobs.map((job) => ({...job, timeline: undefined}))
    }));
  }
  return withoutRepeatedFacts(taken);
}
