// The steps of some traces, as the parts that they were summed in, and means over those.

import {flatGroup, group, rollup, sum} from "d3-array";
import type {Run, RunInfo} from "../runs/run.js";
import {grouping, STEP_TIMES} from "./groups.js";
import type {LaunchRow, StepRow, StepTables} from "./tables.js";

/** What the analysis reads of a trace: a stored run has it, and so has a file that was just read. */
export type Traced = StepTables &
  Pick<Run, "kernelGroups"> & {
    info: Pick<RunInfo, "label" | "format" | "gpu"> & Partial<Pick<RunInfo, "run_id" | "tables">>;
    kernel_totals: {name: string; total_duration_ns: number | null}[];
    notes: {topic: string; text: string}[];
  };

/** With the rows of its `launches` from a step's first to its last. */
export type OpenTrace = Traced & {rowsOf(step: StepRow): Promise<Iterable<LaunchRow>>};

export const isDecode = ({phase}: Pick<StepRow, "phase">): boolean => phase !== "prefill" && phase !== "mixed";

/** Consecutive steps of one trace, rank, phase and batch. */
export interface Part extends Pick<StepRow, "rank" | "phase" | "batch" | "part"> {
  /** How many traces before its own hold this rank and batch. */
  repeat: number;
  steps: StepRow[];
  kernels: StepTables["step_kernels"];
  /** Totals over its steps, by group and for wall, busy and idle. */
  ns: Map<string, number>;
}

const keyOf = ({rank, phase, batch, part}: Pick<Part, "rank" | "phase" | "batch" | "part">): string =>
  `${rank} ${phase} ${batch} ${part}`;

export function partsOf(traces: Traced[], takes = isDecode): Part[] {
  const holders = new Map<string, Traced[]>();
  return traces.flatMap((trace) => {
    const [kernelsOf, groups] = [group(trace.step_kernels, keyOf), grouping(trace.kernelGroups)];
    return Array.from(group(trace.steps.filter(takes), keyOf), ([key, steps]) => {
      const {rank, phase, batch, part} = steps[0] as StepRow;
      const earlier = (holders.get(`${rank} ${batch}`) ?? []).filter((other) => other !== trace);
      holders.set(`${rank} ${batch}`, [...earlier, trace]);
      const kernels = kernelsOf.get(key) ?? [];
      const ns = rollup(
        kernels,
        (own) => sum(own, (kernel) => kernel.total_duration_ns),
        ({name}) => groups.of(name)
      );
      for (const time of STEP_TIMES)
        ns.set(
          time,
          sum(steps, (step) => step[`${time}_ns`])
        );
      return {rank, phase, batch, part, repeat: earlier.length, steps, kernels, ns};
    });
  });
}

/** Something that adds up over a part's steps. */
export type Total = (part: Part) => number;

export const timeIn =
  (name: string): Total =>
  (part) =>
    part.ns.get(name) ?? 0;
export const kernelTime: Total = ({kernels}) => sum(kernels, (kernel) => kernel.total_duration_ns);

export const stepsIn = (parts: Part[]): number => sum(parts, ({steps}) => steps.length);

/** For one step on one rank. */
export const perStep = (parts: Part[], total: Total): number => sum(parts, total) / stepsIn(parts);

/** From the smallest batch to the largest, and then the steps of no known batch. */
export function byBatch(parts: Part[]): [batch: number | null, parts: Part[]][] {
  return flatGroup(parts, ({batch}) => batch).sort(([a], [b]) => (a ?? Infinity) - (b ?? Infinity));
}

/** Ranks take each step together, so they are averaged, and are not further samples. */
export const roundsOf = (parts: Part[]): Part[][] => [
  ...group(parts, ({repeat, part}) => `${repeat} ${part}`).values()
];
export const repeatsOf = (parts: Part[]): Part[][] => [...group(parts, ({repeat}) => repeat).values()];
