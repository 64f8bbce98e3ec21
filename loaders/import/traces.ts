// The traces that a command's arguments name: stored runs, sets of them, a capture's traces, and files.

import {createHash} from "node:crypto";
import {existsSync, statSync} from "node:fs";
import {InputError} from "../../src/core/errors.js";
import {importSource} from "../../src/core/import/open.js";
import type {ImportOptions} from "../../src/core/import/read.js";
import {countedOnce} from "../../src/core/import/repeats.js";
import {type Run, runsNamed} from "../../src/core/runs/run.js";
import type {OpenTrace} from "../../src/core/steps/parts.js";
import {readLaunches} from "../../src/core/steps/stored.js";
import type {StepRow} from "../../src/core/steps/tables.js";
import type {Log} from "../log.js";
import {listRuns, requireRun, runFiles} from "../store/read.js";
import {readKernelGroups} from "./kernel-groups.js";
import {fileSource} from "./source.js";

export type TraceOptions = Pick<ImportOptions, "step" | "batch"> & {variant?: string};

/** Eight ranks' launches would not fit in memory together, so the file is read again for those of a step. */
async function openFile(file: string, options: TraceOptions): Promise<[hash: string, trace: OpenTrace]> {
  const hash = createHash("sha256");
  const {details, tables} = await importSource(
    {...(await fileSource(file)), onContent: (part) => hash.update(part)},
    options
  );
  const rowsOf = async ({first_row, last_row}: StepRow) =>
    (await importSource(await fileSource(file), options)).launches?.(first_row, last_row) ?? [];
  return [hash.digest("hex"), {...tables, info: {label: file, ...details}, rowsOf}];
}

/** A captured run stands for its traces. Those of two variants are not repeats of one thing, so one must be chosen. */
function tracesIn(run: Run, variant: string | undefined, log: Log): Run[] {
  const lost = run.traces.length - (run.profiles?.length ?? 0);
  if (lost > 0) log.warn(`${run.info.run_id}: of its ${run.traces.length} traces, ${lost} cannot be read.`);
  const variants = [...new Set(run.profiles?.map((profile) => profile.variant))];
  if (variants.length === 0) return [run];
  if (variant === undefined ? variants.length > 1 : !variants.includes(variant)) {
    throw new InputError(`${run.info.run_id} has traces of ${variants.join(", ")}. Choose one with --variant.`);
  }
  return (run.profiles ?? []).filter((profile) => (variant ?? profile.variant) === profile.variant).map(({run}) => run);
}

async function openStored(
  dataDir: string,
  ids: string[],
  {step, batch, variant}: TraceOptions,
  log: Log
): Promise<OpenTrace[]> {
  const runs: Run[] = [];
  for (const id of ids) runs.push(...tracesIn(await requireRun(dataDir, id, {brief: true}), variant, log));
  const unique = [...new Map(runs.map((run) => [run.info.run_id, run])).values()];
  if (step !== undefined && unique.length > 0) {
    throw new InputError(
      `--step needs the trace's file, and ${ids[0]} is a stored run. Import the file again with it.`
    );
  }
  const sized = <Row extends {batch: number | null}>(rows: Row[]) =>
    rows.map((row) => ({...row, batch: row.batch ?? batch ?? null}));
  return countedOnce(unique.sort((a, b) => a.info.created_at.localeCompare(b.info.created_at))).map((run) => ({
    ...{...run, steps: sized(run.steps), step_kernels: sized(run.step_kernels)},
    rowsOf: (step) => readLaunches(run.info.run_id, runFiles(dataDir, run.info.run_id), step)
  }));
}

/** A name is a run's id, or else a file, or else a label, which names every run that has it. Nothing is stored. */
export async function openTraces(
  dataDir: string,
  names: string[],
  options: TraceOptions,
  log: Log
): Promise<OpenTrace[]> {
  const [infos, kernelGroups] = [await listRuns(dataDir, log), await readKernelGroups(dataDir)];
  const [ids, files]: [string[], Map<string, OpenTrace>] = [[], new Map()];
  for (const name of names) {
    const named = runsNamed(name, infos).map(({run_id}) => run_id);
    const isFile = statSync(name, {throwIfNoEntry: false})?.isDirectory() === false;
    if (!named.includes(name) && (isFile || (named.length === 0 && existsSync(name))))
      files.set(...(await openFile(name, options)));
    else if (named.length > 0) ids.push(...named);
    else throw new InputError(`There is no file ${name}, and no run with that id or label.`);
  }
  return [...(await openStored(dataDir, ids, options, log)), ...files.values()].map((trace) => ({
    ...trace,
    kernelGroups
  }));
}
