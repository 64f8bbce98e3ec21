// Reading a run's measurements by cell: one kernel of one variant, at one shape and settings.

import {greatest, group} from "d3-array";
import {higherIsBetter, meaningOf} from "../compare/change.js";
import {type Estimate, medianInterval, medianOf, pairedRatio, type Rounds, roundKey} from "../statistics/statistics.js";
import {oncePerRun} from "./memo.js";
import {type Metric, THROUGHPUT, unitOf} from "./metrics.js";
import {decodeParams, matches, type Params} from "./params.js";
import type {Run} from "./run.js";

export interface Cell {
  name: string;
  variant: string;
  params: Params;
  rounds: Rounds;
}

/** Picks cells. What it leaves out matches anything. */
export interface Selector {
  variant?: string;
  name?: string;
  where?: Params;
}

type Row = Run["measurements"][number];

const sameCell = (a: Row, b: Row): boolean => a.params === b.params && a.variant === b.variant && a.name === b.name;

/** A cell's rounds mostly lie together, so only the first of them is looked up. */
const cellsOfMetric = oncePerRun((run, metric: string): Cell[] => {
  const cells = new Map<string, Cell & {rounds: Map<number, number>}>();
  const roundsFor = ({name, variant, params}: Row): Map<number, number> => {
    const key = `${name}\n${variant}\n${params}`;
    const cell = cells.get(key) ?? {name, variant, params: decodeParams(params), rounds: new Map()};
    cells.set(key, cell);
    return cell.rounds;
  };
  let current: {first: Row; rounds: Map<number, number>} | undefined;
  for (const row of run.measurements) {
    if (row.metric !== metric) continue;
    if (!current || !sameCell(row, current.first)) current = {first: row, rounds: roundsFor(row)};
    current.rounds.set(roundKey(row.replicate, row.sample), row.value);
  }
  return [...cells.values()];
});

const cellsByVariant = oncePerRun((run, metric: string) => group(cellsOfMetric(run, metric), ({variant}) => variant));

export function cellsOf(run: Run, metric: Metric, {variant, name, where = {}}: Selector = {}): Cell[] {
  const cells = variant === undefined ? cellsOfMetric(run, metric) : (cellsByVariant(run, metric).get(variant) ?? []);
  return cells.filter((cell) => (name === undefined || cell.name === name) && matches(cell.params, where));
}

/** The one cell that a selector names, if the run has it. A selector that fits two is a mistake in the caller. */
export function cellOf(run: Run, metric: Metric, selector: Selector): Cell | undefined {
  const cells = cellsOf(run, metric, selector);
  if (cells.length > 1) throw new Error(`${JSON.stringify(selector)} fits ${cells.length} cells of ${metric}`);
  return cells[0];
}

/** A counter, or the median of a cell's rounds. */
export function cellValue(run: Run, metric: Metric, selector: Selector): number | undefined {
  const cell = cellOf(run, metric, selector);
  return cell && medianOf(cell.rounds.values());
}

export function summarize(cell: Cell): Estimate {
  return medianInterval(cell.rounds) as Estimate; // a cell has at least one round
}

/** What "faster" means in a run: a kernel's time, or else a server's throughput. */
export const speedMetric = (run: Run): Metric =>
  cellsOfMetric(run, "duration").length === 0 && cellsOfMetric(run, THROUGHPUT).length > 0 ? THROUGHPUT : "duration";

/** How many times better one cell is than another, round by round. Above 1 is a gain, whichever way the metric runs. */
export function gainOf(run: Run, metric: Metric, of: Cell, over: Cell): Estimate | undefined {
  const unit = unitOf(metric) ?? run.measurements.find((row) => row.metric === metric)?.unit ?? "";
  return higherIsBetter(meaningOf(run, metric, unit))
    ? pairedRatio(of.rounds, over.rounds)
    : pairedRatio(over.rounds, of.rounds);
}

/** How many times faster `of` ran than `over`. Both must be of one shape, so that their rounds pair up. */
export function speedup(
  run: Run,
  {of, over, metric = speedMetric(run)}: {of: Selector; over: Selector; metric?: Metric}
): Estimate | undefined {
  const candidate = cellOf(run, metric, of);
  const baseline = cellOf(run, metric, over);
  return candidate && baseline && gainOf(run, metric, candidate, baseline);
}

/** The processes that took a run's measurements. A run that does not say had one. */
export const processesOf = oncePerRun((run): number => {
  const replicates = new Set<number>();
  for (const {replicate} of run.measurements) replicates.add(replicate ?? 0);
  return replicates.size;
});

/** What a run's intervals leave out, if it was timed in one process. */
export function oneProcessCaveat(run: Run): string | undefined {
  if (run.info.kind !== "measured" || processesOf(run) > 1) return undefined;
  if (speedMetric(run) === THROUGHPUT)
    return "Each variant started once, so its figures are single readings, with nothing of the spread between starts.";
  if (cellsOf(run, "duration").length === 0) return undefined;
  return "This run was timed in one process. Its intervals leave out the spread between processes, which can be several percent.";
}

/** Each shape's A/A comparison. The truth is 1. */
export function controls(run: Run): (Estimate & Pick<Cell, "variant" | "params">)[] {
  return cellsOf(run, "control_duration").flatMap(({variant, params, rounds}) => {
    const twin = cellOf(run, "duration", {variant, where: params});
    const ratio = twin && pairedRatio(rounds, twin.rounds);
    return ratio ? [{variant, params, ...ratio}] : [];
  });
}

/** The furthest that any A/A interval reaches from 1, as a fraction. A smaller difference means nothing. */
export function noiseFloor(run: Run): number | undefined {
  return greatest(
    controls(run).flatMap(({estimate, low, high}) => [low ?? estimate, high ?? estimate].map((x) => Math.abs(x - 1)))
  );
}
