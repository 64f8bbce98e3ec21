// A finding that times a program of its own. The program checks and times; we hold it to the rule that checks come first.

import type {Benchmark, Experiment} from "../../../src/core/claims/finding.js";
import {FailureError, InputError} from "../../../src/core/errors.js";
import {recordsOf} from "../../../src/core/formats/records.js";
import {encodeParams, matches, type Params} from "../../../src/core/runs/params.js";
import type {Captured} from "../capture.js";
import {silenceMs} from "../cuda/harness.js";
import {requireIdle} from "../hosts/gpu.js";
import {describeFailure, type Host, notInstalled} from "../hosts/host.js";
import type {Workbench} from "../hosts/workbench.js";
import {METHOD} from "../method.js";
import {inProcesses, methodOf, replicatesOf, type Taken} from "../replicates.js";
import {rowsOf} from "../rows.js";
import {trustedRecords} from "../trust.js";
import {AGAINST_REPLICATES, besideRevision} from "./against.js";
import {compiledRows} from "./compiled.js";
import {explain, type RunSteps} from "./explain.js";
import {importsPackage, withVersion} from "./package.js";
import {type Part, runProgram, tryProgram, withPython} from "./process.js";

/** What stands for the compiler in the program's runs. Throws where the host cannot run the program. */
export async function versionOf(host: Host, {run, version}: Benchmark): Promise<string> {
  if (!version) return run[0] ?? "";
  const command = withPython(version);
  const outcome = await host.run(command, {silenceMs: silenceMs()});
  if (outcome.ok) return (outcome.stdout.trim() || outcome.stderr.trim()).replaceAll(/\s+/g, " ");
  const cause = notInstalled(outcome) ? "it is not installed." : describeFailure(outcome);
  throw new FailureError(`Could not ask ${command[0]} for its version: ${cause}`);
}

/** Throws at what would quietly spoil a comparison. */
function checkTimes(source: string, records: Taken[]): void {
  const checked = new Set(recordsOf(records, "check").map(({variant}) => variant));
  const seen = new Set<string>();
  for (const record of records) {
    if (record.type !== "measurement") continue;
    const {name, variant, params, metric, samples, replicate} = record;
    const cell = `${metric} of ${name} (${variant}) at ${encodeParams(params)}`;
    if (seen.has(`${cell} ${replicate}`))
      throw new InputError(`${source} printed the ${cell} twice. Put all its rounds in one record.`);
    seen.add(`${cell} ${replicate}`);
    if (metric !== "duration") continue;
    if (!checked.has(variant)) throw new InputError(`${source} timed ${variant}, but printed no check record for it.`);
    if (samples.some((ns) => ns <= 0)) throw new InputError(`${source} printed a ${cell} that is not above 0.`);
  }
}

/** A program may ignore the plan and time everything. A part of a sweep still holds only what was asked for. */
function selectedRecords(records: Taken[], {sweep}: Experiment): Taken[] {
  const planned = (cell: {variant: string; params: Params}): boolean =>
    sweep.some(({params, jobs}) =>
      jobs.some(({variant, settings}) => variant === cell.variant && matches(cell.params, {...params, ...settings}))
    );
  return records.filter((record) => (record.type !== "measurement" && record.type !== "timeline") || planned(record));
}

/** The program's rows, and what they were measured on. It needs a GPU only if the program does. */
export async function measureCommand(bench: Workbench, part: Part): Promise<Captured> {
  const {slug, command, sources, gpu, whole, against} = part;
  const experiment = {...part.experiment, replicates: part.experiment.replicates ?? (against && AGAINST_REPLICATES)};
  const compiler = await versionOf(bench.host, withVersion(command, sources.files));
  if (gpu) await requireIdle(bench.host, gpu);
  const beside = against && besideRevision(against);
  const taken = await inProcesses(
    replicatesOf(experiment),
    experiment.sweep,
    (_, replicate, turn) => {
      const now = () => runProgram(bench, part, turn, replicate);
      if (!beside) return now();
      const oldTurn = {...turn, env: {...turn.env, WORKBOOK_AGAINST: "1"}};
      return beside(replicate, now, () => runProgram(bench, {...part, sources: against}, oldTurn, replicate));
    },
    experiment.gate
  );
  checkTimes(command.run.join(" "), taken);
  const records = trustedRecords(taken);
  const [device] = recordsOf(records, "device");
  const name = device?.gpu ?? gpu?.name;
  if (!name)
    throw new FailureError(
      `${command.run.join(" ")} printed no device record, and nvidia-smi lists no GPU, so nothing says what it ran on.`
    );
  const onPackage = importsPackage(sources.files);
  const run: RunSteps = (task, steps, env, tool) => tryProgram(bench, part, {task, steps, env, tool});
  const explained = onPackage ? await explain(bench, {experiment, gpu, whole}, records, run) : [];
  const all = [...(whole ? records : selectedRecords(records, experiment)), ...explained];
  const [rows, compiled] = [rowsOf(slug, all), compiledRows(all)];
  const timer = command.timer ?? (onPackage && device?.arch ? METHOD.timer : undefined);
  return {
    conditions: {
      gpu: name,
      arch: (device?.arch ?? gpu?.arch) || null,
      compiler,
      flags: command.run.join(" "),
      driver: gpu?.driver ?? null,
      sms: device?.sms || null,
      l2_bytes: device?.l2_bytes || null,
      method: timer ? JSON.stringify({...methodOf(experiment), timer}) : null
    },
    rows: {...rows, ...compiled, notes: [...rows.notes, ...compiled.notes]}
  };
}
