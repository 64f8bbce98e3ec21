// Runs the harness binary on the host, and reads its records.

import type {GateCase} from "../../../src/core/claims/finding.js";
import {FailureError, InputError} from "../../../src/core/errors.js";
import {type HarnessRecord, parseRecord, type RecordOf, recordsOf} from "../../../src/core/formats/records.js";
import {encodeSafetensors} from "../../../src/core/tensors/safetensors.js";
import type {Gpu} from "../hosts/gpu.js";
import {describeFailure, mustRun, type Outcome} from "../hosts/host.js";
import type {Workbench} from "../hosts/workbench.js";
import {encodePlan, gateStep, type Replicate, type Step, taskOf} from "../plan.js";
import {sha256} from "../sources/sources.js";

/** A built binary and the GPU that it runs on. */
export interface Harness {
  bench: Workbench;
  binary: string;
  gpu: Gpu;
  env?: Record<string, string>;
  /** The command that stands for the binary where the plan times something. */
  timeWith?: string[];
  /** Which of a sweep's processes it is. */
  replicate?: Replicate;
}

export interface PlanResult {
  records: HarnessRecord[];
  outcome: Outcome;
}

/** The harness prints a record at least once a round, so a long silence is a hang. */
export function silenceMs(): number {
  const seconds = Number(process.env.WORKBOOK_TIMEOUT_S ?? 120);
  if (!(seconds > 0)) throw new InputError("WORKBOOK_TIMEOUT_S must be a number of seconds above 0.");
  return seconds * 1000;
}

export async function describeKernels({host}: Workbench, binary: string): Promise<RecordOf<"kernel">[]> {
  const {stdout} = await mustRun(host, "list the kernels", [binary, "describe"]);
  return recordsOf(
    stdout.split("\n").flatMap((line) => parseRecord("The harness", line) ?? []),
    "kernel"
  );
}

/** Carries out the steps, under a tool such as ncu if one is given, and leaves the outcome to the caller. */
export async function tryPlan(
  {bench, binary, gpu, env, timeWith, replicate}: Harness,
  task: string,
  steps: Step[],
  tool: string[] = []
): Promise<PlanResult> {
  const plan = `${bench.scratch}/${sha256(steps).slice(0, 12)}.json`;
  await bench.host.put(plan, encodePlan(steps, replicate));
  const records: HarnessRecord[] = [];
  const command = timeWith && steps.some(({action}) => action === "time") ? timeWith : [binary];
  const outcome = await bench.host.run([...tool, ...command, "run", plan], {
    env: {...env, CUDA_VISIBLE_DEVICES: gpu.uuid},
    silenceMs: silenceMs(),
    onLine(line) {
      const record = parseRecord("The harness", line);
      if (record) records.push(record);
      if (record?.type === "step") bench.log.progress(taskOf(task, replicate, steps), record.index, steps.length);
    }
  });
  return {records, outcome};
}

/** The way out of CUDA's errors that are the machine's, not a kernel's. */
const ADVICE = {
  "out of memory": "The GPU has too little free memory. See what holds it with nvidia-smi, or capture smaller shapes.",
  "busy or unavailable": "Another process has the GPU to itself. Try again when it is idle.",
  "driver version is insufficient": "The driver is older than the CUDA toolkit. Upgrade it, or use an older nvcc."
};

/** Status 1 is a failed check, which is a result. Anything else that is not success stops the capture. */
export async function runPlan(harness: Harness, task: string, steps: Step[]): Promise<HarnessRecord[]> {
  const {records, outcome} = await tryPlan(harness, task, steps);
  const failedCheck = outcome.status === 1 && recordsOf(records, "check").some(({passed}) => !passed);
  if (outcome.ok || failedCheck) return records;
  const step = steps[recordsOf(records, "step").at(-1)?.index ?? -1];
  const advice = Object.entries(ADVICE).find(([error]) => outcome.stderr.includes(error))?.[1];
  throw new FailureError(
    `The harness stopped while ${task}${step ? ` ${step.name}` : ""}: ${describeFailure(outcome)}${advice ? `\n${advice}` : ""}`
  );
}

/** The steps for gate cases. Each golden bundle is computed and put on the host once a command. */
export async function gateSteps({host, scratch, once, log}: Workbench, cases: GateCase[]): Promise<Step[]> {
  const steps: Step[] = [];
  for (const gateCase of cases) {
    const {name, params, golden} = gateCase;
    const bundle = `${scratch}/${sha256([name, params]).slice(0, 12)}.safetensors`;
    if (golden) await once(bundle, () => host.put(bundle, encodeSafetensors(golden())));
    steps.push(gateStep(gateCase, golden && bundle));
    log.progress("writing golden bundles", steps.length, cases.length);
  }
  return steps;
}
