// One figure in two runs.

import type {Run} from "../runs/run.js";
import type {Row} from "../runs/tables.js";

export type ChangeVerdict = "better" | "worse" | "same" | "inconclusive" | "only-a" | "only-b";

export type Subject = Pick<Row<"measurements">, "experiment" | "name" | "variant" | "params" | "metric" | "unit"> & {
  /** `higher` or `lower`, where the run says. */
  better?: string;
};
type Meaning = Pick<Subject, "metric" | "unit" | "better">;

export interface Change extends Subject {
  /** The kernel's name in A, where B has another. */
  renamed_from?: string;
  /** Each run's typical value. */
  a: number | null;
  b: number | null;
  /** B over A. The interval allows for drift, and is null where a side has too few samples. */
  ratio: number | null;
  low: number | null;
  high: number | null;
  /** How many processes took each side's samples. With one and one, the interval leaves out the spread between them. */
  processes?: [a: number, b: number];
  verdict: ChangeVerdict;
  /** Why it is inconclusive. */
  reason?: string;
}

/** A metric with the direction that a run gives it, if any. */
export function meaningOf({metrics}: Pick<Run, "metrics">, metric: string, unit: string): Meaning {
  return {metric, unit, better: metrics.find((row) => row.metric === metric)?.better};
}

const isRate = ({metric, unit}: Meaning): boolean => /\/s$|^[kmgt]?(fl)?ops$/i.test(unit) || metric.endsWith("_per_s");

/** A time, a rate, or a benchmark's own figure of merit; otherwise it is a counter. */
export const isTiming = (row: Meaning): boolean => row.unit === "ns" || isRate(row) || row.better !== undefined;

export const higherIsBetter = (row: Meaning): boolean =>
  row.better ? row.better === "higher" : isRate(row) || /^achieved_occupancy$|_active$|^accept_/.test(row.metric);

export const isFlagged = ({verdict}: Change): boolean => verdict === "better" || verdict === "worse";

/** Where only some are shown, a slowdown must not be crowded out by larger gains. */
export const worseFirst = (changes: Change[]): Change[] =>
  changes.toSorted((x, y) => Number(y.verdict === "worse") - Number(x.verdict === "worse"));

/** How far a figure moved, whichever way. */
export function sizeOf({a, b, ratio}: Change): number {
  return a === null || b === null ? -1 : ratio !== null && ratio > 0 ? Math.abs(Math.log(ratio)) : Number.MAX_VALUE;
}

const BARELY = 0.02;

/** Two values with no interval. A counter that barely moved is the same; anything else stays open, for `reason`. */
export function untested(
  subject: Subject,
  nameInA: string | undefined,
  [a = null, b = null]: (number | null | undefined)[],
  reason: string
): Change {
  const {experiment, name, variant, params, metric, unit, better} = subject;
  const change = {
    ...{experiment, name, ...(nameInA !== undefined && nameInA !== name && {renamed_from: nameInA})},
    ...{variant, params, metric, unit, ...(better && {better}), a, b, ratio: null, low: null, high: null}
  };
  if (a === null || b === null) return {...change, verdict: a === null ? "only-b" : "only-a"};
  const ratio = a === b ? 1 : a === 0 ? null : b / a;
  const same = !isTiming(change) && ratio !== null && Math.abs(ratio - 1) < BARELY;
  return same ? {...change, ratio, verdict: "same"} : {...change, ratio, verdict: "inconclusive", reason};
}
