// One process of a finding's own program: it is given a plan, and prints records.

import type {Benchmark, Env, Experiment} from "../../../src/core/claims/finding.js";
import {FailureError} from "../../../src/core/errors.js";
import {type HarnessRecord, parseRecord, recordsOf} from "../../../src/core/formats/records.js";
import {gateSteps, type PlanResult, silenceMs} from "../cuda/harness.js";
import type {Gpu} from "../hosts/gpu.js";
import {describeFailure, hostPython} from "../hosts/host.js";
import type {Workbench} from "../hosts/workbench.js";
import {encodePlan, type Replicate, type Step, shapeStep, taskOf} from "../plan.js";
import {copySources, placeSources, withPythonPath} from "../sources/place.js";
import type {Revision} from "../sources/revision.js";
import type {Sources} from "../sources/sources.js";
import type {Turn} from "../turns.js";
import {packageFor} from "./package.js";

export interface Part {
  slug: string;
  /** The selected part. */
  experiment: Experiment;
  command: Benchmark;
  sources: Sources;
  against?: Revision;
  gpu?: Gpu;
  whole: boolean;
}

export const withPython = ([program = "", ...args]: string[]): string[] => [
  program === "python3" ? hostPython() : program,
  ...args
];

interface Process {
  task: string;
  steps: Step[];
  env: Env;
  replicate?: Replicate;
  /** Such as ncu, to run it under. */
  tool?: string[];
}

/** Leaves the outcome to the caller. */
export async function tryProgram(
  bench: Workbench,
  {slug, command, sources, gpu}: Part,
  {task, steps, env, replicate, tool = []}: Process
): Promise<PlanResult> {
  const {host, scratch, log} = bench;
  const {cwd, pythonPath} = await placeSources(bench, sources);
  const files = await packageFor(sources.files);
  const ours = files.size > 0 ? [bench.absolute(`${await copySources(bench, {files})}/kernels`)] : [];
  await host.put(`${scratch}/${slug}.json`, encodePlan(steps, replicate));
  const records: HarnessRecord[] = [];
  const outcome = await host.run(withPythonPath([...ours, ...pythonPath], [...tool, ...withPython(command.run)]), {
    cwd,
    env: {
      ...env,
      WORKBOOK_PLAN: bench.absolute(`${scratch}/${slug}.json`),
      WORKBOOK_REPLICATE: String(replicate?.index ?? 0),
      ...(gpu && {CUDA_VISIBLE_DEVICES: gpu.uuid})
    },
    silenceMs: silenceMs(),
    onLine(line) {
      const record = parseRecord(command.run.join(" "), line);
      if (record) records.push(record);
      if (record?.type === "step") log.progress(taskOf(task, replicate, steps), record.index, steps.length);
    }
  });
  return {records, outcome};
}

export async function runProgram(
  bench: Workbench,
  part: Part,
  {gate: cases, sweep, env}: Turn,
  replicate: Replicate
): Promise<HarnessRecord[]> {
  const gate = (await gateSteps(bench, cases)).map((step) => ({
    ...step,
    bundle: step.bundle && bench.absolute(step.bundle)
  }));
  const steps = [...gate, ...sweep.map((shape) => shapeStep("time", shape))];
  const source = part.command.run.join(" ");
  const {records, outcome} = await tryProgram(bench, part, {task: "checking and timing", steps, env, replicate});
  // Python also exits with status 1 when it crashes, so that status counts as a failed check only at the last step.
  const last = recordsOf(records, "step").at(-1)?.index ?? steps.length - 1;
  const failedCheck = recordsOf(records, "check").some(({passed}) => !passed) && last >= steps.length - 1;
  if (!outcome.ok && !(outcome.status === 1 && failedCheck))
    throw new FailureError(`${source} stopped: ${describeFailure(outcome)}`);
  // A note is enough, since a process may hold only a variant that cannot run.
  if (!records.some(({type}) => type === "check" || type === "measurement" || type === "note"))
    throw new FailureError(`${source} printed no check and no measurement record on its standard output.`);
  return records;
}
