// The verdict of a run that timed an earlier revision in turns with its own.

import {cellsOf, noiseFloor, summarize} from "../runs/cells.js";
import {encodeParams, type Params} from "../runs/params.js";
import type {Run} from "../runs/run.js";
import {type Estimate, pairedRatio} from "../statistics/statistics.js";
import {higherIsBetter, meaningOf} from "./change.js";

/** Begins the name of each metric that was taken from the earlier revision. */
export const AGAINST = "against_";

/** The estimate is the new value over the old. */
export interface AgainstChange extends Estimate {
  variant: string;
  params: Params;
  /** `duration` for a kernel, and a rate for a server. */
  metric: string;
  unit: string;
  old_value: number;
  new_value: number;
  /** The same two, where they are times. */
  old_ns?: number;
  new_ns?: number;
  verdict: "faster" | "slower" | "same" | "inconclusive";
}

/** Two builds of one source differ by about this much, from where their code and buffers come to lie. */
const SMALLEST_CHANGE = 0.01;

/** How far from 1 a ratio's whole interval must lie to count as a change. */
export const againstMargin = (run: Run): number => Math.max(SMALLEST_CHANGE, noiseFloor(run) ?? 0);

function verdictOf({low, high}: Estimate, margin: number, rising: boolean): AgainstChange["verdict"] {
  if (low === null || high === null) return "inconclusive";
  if (high < 1 - margin) return rising ? "slower" : "faster";
  if (low > 1 + margin) return rising ? "faster" : "slower";
  return low >= 1 - margin && high <= 1 + margin ? "same" : "inconclusive";
}

function changesOf(run: Run, metric: string, unit: string, margin: number): AgainstChange[] {
  const rising = higherIsBetter(meaningOf(run, metric, unit));
  return cellsOf(run, AGAINST + metric).flatMap((old) => {
    const {variant, params} = old;
    const twins = cellsOf(run, metric, {variant}).filter((cell) => encodeParams(cell.params) === encodeParams(params));
    const now = twins.find(({name}) => name === old.name) ?? twins[0]; // it may have been renamed
    const ratio = now && pairedRatio(now.rounds, old.rounds);
    if (!now || !ratio) return [];
    const [old_value, new_value] = [summarize(old).estimate, summarize(now).estimate];
    const times = unit === "ns" && {old_ns: old_value, new_ns: new_value};
    const verdict = verdictOf(ratio, margin, rising);
    return {variant, params, metric, unit, old_value, new_value, ...times, ...ratio, verdict};
  });
}

/** The largest change first. Empty for an ordinary run. */
export function againstChanges(run: Run): AgainstChange[] {
  const margin = againstMargin(run);
  const olds = run.measurements.filter(({metric}) => metric.startsWith(AGAINST));
  return [...new Map(olds.map(({metric, unit}) => [metric.slice(AGAINST.length), unit]))]
    .flatMap(([metric, unit]) => changesOf(run, metric, unit, margin))
    .sort((a, b) => Math.abs(Math.log(b.estimate)) - Math.abs(Math.log(a.estimate)));
}
