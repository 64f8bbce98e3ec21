// Where findings are captured: a host's workbench with one of its GPUs locked. Several work through one queue.

import {range} from "d3-array";
import type {CapturedFinding} from "../../src/core/claims/finding.js";
import {ExpectedError, FailureError, InputError} from "../../src/core/errors.js";
import type {Log} from "../log.js";
import type {Places} from "../places.js";
import {archOn} from "./cuda/targets.js";
import {type Gpu, GpuBusy} from "./hosts/gpu.js";
import {type GpuWish, holdGpu} from "./hosts/gpu-lock.js";
import {type Host, HostFailure, Interrupted} from "./hosts/host.js";
import type {OpenAnother} from "./hosts/open.js";
import {findToolchain, NO_TOOLCHAIN, type Workbench, withWorkbench} from "./hosts/workbench.js";
import {kindOf} from "./method.js";

/** The effects that a capture has. */
export interface CaptureContext {
  places: Places;
  host: Host;
  log: Log;
  signal?: AbortSignal;
  /** Gives each job after the first a host of its own. Without it, they share `host`. */
  openAnother?: OpenAnother;
}

export interface Station {
  bench: Workbench;
  gpu?: Gpu;
  /** If other work has taken the GPU by the time it is needed, this starts again on an idle one of the same model. */
  onGpu<T>(work: (gpu?: Gpu) => Promise<T>): Promise<T>;
}

/** A GPU that all of the findings' kernels are for. */
export const suiting = (findings: CapturedFinding[]) => (gpu: Gpu) =>
  findings.every(({experiment}) => kindOf(experiment) !== "cuda" || archOn(experiment, gpu.arch) !== undefined);

/** `compileOnly` takes no GPU. */
export async function withStation<T>(
  {host, log, signal}: CaptureContext,
  findings: CapturedFinding[],
  {compileOnly, ...asked}: GpuWish & {compileOnly?: boolean},
  work: (station: Station) => Promise<T>
): Promise<T> {
  const compiles = findings.some(({experiment}) => kindOf(experiment) === "cuda");
  const toolchain = await findToolchain(host);
  if (!toolchain && compiles)
    throw new FailureError("Cannot capture: nvcc is not on the PATH. Install the CUDA toolkit.");
  const wish = {signal, fits: suiting(findings), ...asked};
  let held = compileOnly ? undefined : await holdGpu(host, log, wish);
  if (!held && compiles && !compileOnly)
    throw new FailureError(
      "Cannot capture: nvidia-smi lists no GPU. `workbook build` refreshes compiled evidence without one."
    );
  const onGpu: Station["onGpu"] = (piece) =>
    piece(held?.gpu).catch(async (error) => {
      if (!(error instanceof GpuBusy && held)) throw error;
      const {gpu, release} = held;
      await release();
      log.say(`GPU ${gpu.index} has turned busy. Looking for another of its model.`);
      held = await holdGpu(host, log, {...wish, signal, quiet: true, fits: ({name}) => name === gpu.name});
      if (!held || held.gpu.uuid === gpu.uuid) throw error;
      log.say(`Going on with GPU ${held.gpu.index}.`);
      return onGpu(piece);
    });
  try {
    return await withWorkbench(host, toolchain ?? NO_TOOLCHAIN, log, (bench) => work({bench, gpu: held?.gpu, onGpu}));
  } finally {
    await held?.release();
  }
}

function joined(errors: unknown[]): unknown {
  const odd = errors.find((error) => !(error instanceof ExpectedError));
  if (odd || errors.length === 1) return odd ?? errors[0];
  const text = [...new Set(errors.map((error) => (error as Error).message))].join("\n");
  return errors.every((error) => error instanceof InputError) ? new InputError(text) : new FailureError(text);
}

export interface Spread<Task, Result> {
  tasks: Task[];
  /** At most this many stations at once. */
  jobs: number;
  device?: number;
  /** Runs at the first station, before any task starts. */
  prepare(station: Station): Promise<void>;
  work(station: Station, task: Task): Promise<Result>;
}

/**
 * The tasks' results, in their order. One that fails does not stop the others, and its error is thrown at the end. A
 * further station joins in when it gets a GPU, and gives up its wait once no task is left.
 */
export async function spread<Task extends {finding: CapturedFinding}, Result>(
  context: CaptureContext,
  {tasks, jobs, device, prepare, work}: Spread<Task, Result>
): Promise<Result[]> {
  const {log, openAnother} = context;
  const findings = tasks.map(({finding}) => finding);
  const [queue, results, errors] = [[...tasks.entries()], [] as Result[], [] as unknown[]];
  const unneeded = new AbortController();
  const signal = AbortSignal.any([unneeded.signal, ...(context.signal ? [context.signal] : [])]);
  const drain = async (station: Station): Promise<void> => {
    for (let next = queue.shift(); next; next = queue.shift()) {
      if (queue.length === 0) unneeded.abort();
      try {
        results[next[0]] = await work(station, next[1]);
      } catch (error) {
        errors.push(error);
        if (error instanceof HostFailure) return;
      }
    }
  };
  const join = async (): Promise<void> => {
    const own = await openAnother?.(signal);
    // Without a GPU or an allocation each, the jobs would time one another.
    const start = async (station: Station) => (station.gpu || own?.allotted ? drain(station) : undefined);
    await withStation({...context, host: own ?? context.host}, findings, {device, signal, quiet: true}, start).finally(
      own?.close
    );
  };
  const leave = (error: unknown): void => {
    if (!(error instanceof ExpectedError)) errors.push(error);
    else if (error instanceof GpuBusy) log.say("A job found no idle GPU. The others take its findings.");
    else if (!(error instanceof Interrupted)) log.warn(`A job did not start. ${error.message}`);
  };

  let others: Promise<void>[] = [];
  await withStation(context, findings, {device}, async (first) => {
    await prepare(first);
    others = range(1, Math.min(jobs, tasks.length)).map(() => join().catch(leave));
    await drain(first);
  }).finally(() => {
    unneeded.abort();
    return Promise.all(others);
  });
  if (errors.length > 0) throw joined(errors);
  return results;
}
