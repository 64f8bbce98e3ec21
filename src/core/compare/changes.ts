// Compares two runs cell by cell.

import {mean, median, rollups, sum} from "d3-array";
import {isFact} from "../runs/metrics.js";
import type {Run} from "../runs/run.js";
import type {Row} from "../runs/tables.js";
import {AGAINST} from "./against.js";
import {type Change, isTiming, sizeOf, untested} from "./change.js";
import {pairUp} from "./pairing.js";
import {COMPARE, type Difference, decide, type Test} from "./significance.js";

export {type Change, type ChangeVerdict, isTiming, sizeOf} from "./change.js";
export {COMPARE} from "./significance.js";

type Sample = Row<"measurements">;
type Compared = Pick<Run, "measurements"> & Partial<Pick<Run, "metrics">>;

/** How a run was taken, not what it found. */
const isBookkeeping = (metric: string): boolean =>
  metric.startsWith(AGAINST) || ["control_duration", "calls", "input_copies"].includes(metric);

/** It describes a launch or a load, so neither more nor less is better. */
const isDescriptive = (metric: string): boolean => isFact(metric) || /^(completed|(in|out)put_tokens)$/.test(metric);

type Estimated = Difference & {centers: number[]};

/** Yuen's trimmed mean of the logarithms: nearly as sharp as the mean, and a few disturbed rounds do not move it. */
function trimmed(samples: Sample[]): {center: number; variance: number; degrees: number} {
  const logs = samples.map(({value}) => Math.log(value)).sort((a, b) => a - b);
  const cut = Math.floor(logs.length / 10);
  const kept = logs.slice(cut, logs.length - cut);
  const winsorized = logs.map((value) => Math.min(Math.max(value, kept[0] as number), kept.at(-1) as number));
  const variance = squaresOf(winsorized) / (kept.length * (kept.length - 1));
  return {center: mean(kept) as number, variance, degrees: kept.length - 1};
}

function squaresOf(values: number[]): number {
  const middle = mean(values) as number;
  return sum(values, (value) => (value - middle) ** 2);
}

function withinProcess(samplesA: Sample[], samplesB: Sample[]): Estimated | undefined {
  if (Math.min(samplesA.length, samplesB.length) < COMPARE.minSamples) return undefined;
  const [a, b] = [trimmed(samplesA), trimmed(samplesB)];
  const variance = a.variance + b.variance;
  const degrees = variance ** 2 / (a.variance ** 2 / a.degrees + b.variance ** 2 / b.degrees) || a.degrees;
  return {centers: [a.center, b.center], logRatio: b.center - a.center, variance, degrees, acrossProcesses: false};
}

/** The logarithm of each process's median. */
const logMedians = (samples: Sample[]): number[] =>
  rollups(
    samples,
    (own) => Math.log(median(own, ({value}) => value) as number),
    ({replicate}) => replicate ?? 0
  ).map(([, center]) => center);

/** Student's test on one value a process. The spread is pooled, so a run of one process borrows the other run's. */
function acrossProcesses(samplesA: Sample[], samplesB: Sample[]): Estimated | undefined {
  const [a, b] = [logMedians(samplesA), logMedians(samplesB)];
  const degrees = a.length + b.length - 2;
  if (degrees < 1) return undefined;
  const variance = ((squaresOf(a) + squaresOf(b)) / degrees) * (1 / a.length + 1 / b.length);
  const centers = [mean(a), mean(b)] as [number, number];
  return {centers, logRatio: centers[1] - centers[0], variance, degrees, acrossProcesses: true};
}

function obstacleTo(subject: Sample, a: Sample[], b: Sample[]): string | undefined {
  if (isDescriptive(subject.metric)) return "neither more nor less is better";
  if ([a, b].some((samples) => samples.length === 0 || samples.some(({value}) => value <= 0)))
    return "a value is not above zero";
  return undefined;
}

/** Every cell of either run: times and rates before counters, and the largest changes first. */
export function compareRuns(runA: Compared, runB: Compared): Change[] {
  const directions = new Map([runA, runB].flatMap(({metrics = []}) => metrics.map((row) => [row.metric, row.better])));
  const found = ({measurements}: typeof runA): Sample[] => measurements.filter(({metric}) => !isBookkeeping(metric));
  const pairs = pairUp(found(runA), found(runB), (row) => [row.experiment, row.params, row.metric, row.unit]);
  const tests: Test[] = [];
  const others: Change[] = [];
  for (const [a, b] of pairs) {
    const row = (b[0] ?? a[0]) as Sample;
    const subject = {...row, better: directions.get(row.metric)};
    const obstacle = obstacleTo(subject, a, b);
    const difference = obstacle ? undefined : (acrossProcesses(a, b) ?? withinProcess(a, b));
    const values = difference?.centers.map(Math.exp) ?? [a, b].map((samples) => median(samples, ({value}) => value));
    const few = `a verdict takes ${COMPARE.minSamples} samples a side, and these have ${a.length} and ${b.length}`;
    const change = untested(subject, a[0]?.name, values, obstacle ?? few);
    const processes = [a, b].map((samples) => new Set(samples.map(({replicate}) => replicate)).size) as [
      number,
      number
    ];
    if (difference) tests.push({...difference, change: {...change, processes}});
    else others.push(change);
  }
  const decided = [true, false].flatMap((timing) => decide(tests.filter(({change}) => isTiming(change) === timing)));
  return largestFirst([...decided, ...others]);
}

export const largestFirst = (changes: Change[]): Change[] =>
  changes.toSorted((x, y) => Number(isTiming(y)) - Number(isTiming(x)) || sizeOf(y) - sizeOf(x));
