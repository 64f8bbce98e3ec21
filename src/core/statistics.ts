import {median, quantileSorted} from "d3-array";
import {randomLcg} from "d3-random";

/** A value with its 95% interval. The bounds are null where the samples are too few to give one. */
export interface Estimate {
  estimate: number;
  low: number | null;
  high: number | null;
}

/** Below six samples, even the whole range covers the median less than 95% of the time. */
export const MIN_SAMPLES = 6;
const RESAMPLES = 2000;
const SEED = 0.5;

/** The ranks of a resample's two middle values, and how many resamples have them. */
type Middle = {lower: number; upper: number; count: number};

const middlesBySize = new Map<number, Middle[]>();

/** A resample's median depends only on its middle ranks, so one seeded draw serves every set of n samples. */
function middlesOf(n: number): Middle[] {
  const known = middlesBySize.get(n);
  if (known) return known;
  const [random, ranks, middles] = [randomLcg(SEED), new Uint32Array(n), new Map<number, Middle>()];
  for (let resample = 0; resample < RESAMPLES; resample++) {
    for (let i = 0; i < n; i++) ranks[i] = random() * n;
    ranks.sort();
    const [lower, upper] = [ranks[(n - 1) >> 1] as number, ranks[n >> 1] as number];
    const middle = middles.get(lower * n + upper) ?? {lower, upper, count: 0};
    middle.count++;
    middles.set(lower * n + upper, middle);
  }
  middlesBySize.set(n, [...middles.values()]);
  return [...middles.values()];
}

/** A quantile of the resamples' medians, given each distinct one in rising order. It interpolates as d3 does. */
function quantileOf(medians: {value: number; count: number}[], p: number): number {
  const valueAt = (rank: number): number => {
    let passed = 0;
    for (const {value, count} of medians) {
      passed += count;
      if (passed > rank) return value;
    }
    return Number.NaN;
  };
  const position = (RESAMPLES - 1) * p;
  const rank = Math.floor(position);
  return valueAt(rank) + (valueAt(rank + 1) - valueAt(rank)) * (position - rank);
}

/** The median of one value a round, with a percentile bootstrap over the rounds. Undefined without samples. */
export function medianInterval(samples: readonly number[]): Estimate | undefined {
  const sorted = new Float64Array(samples).sort();
  const estimate = Number.isNaN(sorted.at(-1)) ? median(samples) : quantileSorted(sorted as never, 0.5);
  if (estimate === undefined) return undefined;
  if (samples.length < MIN_SAMPLES) return {estimate, low: null, high: null};
  const medians = middlesOf(sorted.length)
    .map(({lower, upper, count}) => ({count, value: ((sorted[lower] as number) + (sorted[upper] as number)) / 2}))
    .sort((a, b) => a.value - b.value);
  return {estimate, low: quantileOf(medians, 0.025), high: quantileOf(medians, 0.975)};
}

/** Values by round number. */
export type Rounds = ReadonlyMap<number, number>;

/** The median of `combine(a, b)` within each round. Pairing cancels whatever drifts from round to round. */
export function paired(a: Rounds, b: Rounds, combine: (a: number, b: number) => number): Estimate | undefined {
  const combined: number[] = [];
  a.forEach((value, round) => {
    const other = b.get(round);
    if (other !== undefined) combined.push(combine(value, other));
  });
  return medianInterval(combined);
}

export function pairedRatio(numerator: Rounds, denominator: Rounds): Estimate | undefined {
  return paired(numerator, denominator, (a, b) => a / b);
}
