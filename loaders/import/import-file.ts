// Opens another tool's file, and stores it as a run.

import {createHash} from "node:crypto";
import {existsSync} from "node:fs";
import {basename} from "node:path";
import {isDeepStrictEqual} from "node:util";
import {quoted} from "../../src/core/formats/text/refusal.js";
import {IMPORTED} from "../../src/core/formats/value.js";
import {importSource} from "../../src/core/import/open.js";
import type {Import, ImportOptions} from "../../src/core/import/read.js";
import {tableEncoder} from "../../src/core/runs/encode.js";
import {checkRunFiles, type Run, type RunInfo, readRun, tablesOf} from "../../src/core/runs/run.js";
import {TABLES} from "../../src/core/runs/tables.js";
import {noStepsAdvice} from "../../src/core/steps/advice.js";
import type {Log} from "../log.js";
import {relabelRun} from "../store/correct.js";
import {withDataLock} from "../store/lock.js";
import {type KnownRuns, listRuns, runDir, runFiles} from "../store/read.js";
import {assembleRun, emptyEvidence, newRunId, writeRun} from "../store/write.js";
import {fileSource} from "./source.js";

export interface ImportResult {
  file: string;
  run_id: string;
  format: string;
  warnings: string[];
}

/** Of the content and of what the flags made of it, so that a table imported again with the right unit is a new run. */
function hashOf(contentHash: Uint8Array, {tables}: Import): string {
  const reading = tables.summaries.map(({name, variant, params, metric, unit, median}) => [
    name,
    variant,
    params,
    metric,
    unit,
    median
  ]);
  return createHash("sha256").update(contentHash).update(JSON.stringify(reading)).digest("hex");
}

const stepsIn = (run: Run | undefined) => run?.steps.map(({run_id: _, ...step}) => step);

/** A trace's stored run may lack its launches, or have had its steps found with other flags. */
async function readsAlike(dataDir: string, stored: RunInfo, run: Run): Promise<boolean> {
  const files = runFiles(dataDir, stored.run_id);
  await checkRunFiles(stored, files);
  if (!tablesOf(run.info).includes("launches")) return true;
  if (!tablesOf(stored).includes("launches")) return false;
  return isDeepStrictEqual(stepsIn(await readRun(stored.run_id, files, {brief: true})), stepsIn(run));
}

/** The whole run that already holds this content. A damaged one does not stand in the way of a new import. */
async function storedTwin(dataDir: string, run: Run, log: Log, known: KnownRuns): Promise<RunInfo | undefined> {
  for (const info of await listRuns(dataDir, log, known)) {
    if (info.kind !== "imported" || info.source_hash !== run.info.source_hash) continue;
    if (await readsAlike(dataDir, info, run).catch(() => false)) return info;
  }
  return undefined;
}

type Options = ImportOptions & {label?: string};

/** A stored run takes a GPU that it lacked. Whatever else the flags would change needs `relabel`, and a warning says so. */
async function meetTwin(dataDir: string, twin: RunInfo, {gpu}: RunInfo, options: Options): Promise<string[]> {
  if (gpu && twin.gpu === null) await relabelRun(dataDir, twin, {gpu});
  const kept = {
    label: options.label && options.label !== twin.label && twin.label,
    gpu: options.gpu && gpu !== twin.gpu && twin.gpu
  };
  return Object.entries(kept).flatMap(([flag, value]) =>
    value ? `The stored run keeps ${quoted(value)}. To change that: workbook relabel ${twin.run_id} --${flag} …` : []
  );
}

/** A file's run, not yet stored. Its long tables are Parquet already: as rows, millions would not fit in memory. */
export interface PreparedImport {
  run: Run;
  encoded: {measurements?: Uint8Array; launches?: Uint8Array};
  warnings: string[];
}

/** Reads the file, and writes nothing. Its run's id is none of the `taken`. */
export async function prepareImport(
  file: string,
  options: Options,
  taken: KnownRuns = new Map()
): Promise<PreparedImport> {
  const origin = {created_at: new Date().toISOString(), experiment: IMPORTED};
  let run_id = newRunId(origin);
  while (taken.has(run_id)) run_id = newRunId(origin);
  const hash = createHash("sha256");
  const [measurements, launches] = [tableEncoder(TABLES.measurements), tableEncoder(TABLES.launches)];
  const imported = await importSource(
    {...(await fileSource(file)), onContent: (part) => hash.update(part)},
    options,
    ({experiment, name, variant, params, sample, metric, value, unit}) =>
      measurements.add({run_id, experiment, name, variant, params, sample, metric, value, unit, replicate: null})
  );
  for (const {rank, stream, name, start_ns, duration_ns, step} of imported.launches?.() ?? []) {
    launches.add({run_id, rank, stream, name, start_ns, duration_ns, step});
  }
  const encoded = {measurements: measurements.finish(), launches: launches.finish()};
  const run = assembleRun(
    {
      ...{kind: "imported", label: options.label || basename(file), scope: "full", ...origin},
      ...{commit: "", against: null, compiler: "", flags: "", driver: null, l2_bytes: null},
      ...{source_hash: hashOf(hash.digest(), imported), ...imported.details}
    },
    {...emptyEvidence(), ...imported.tables},
    run_id
  );
  const long = Object.entries(encoded).flatMap(([name, bytes]) => (bytes ? name : []));
  run.info.tables = [...long, run.info.tables].join();
  return {run, encoded, warnings: imported.warnings};
}

/** Stores the traces that a capture took, as runs linked to its own. The caller holds the data lock. */
export async function writeTraces(dataDir: string, parent_run: string, traces: PreparedImport[]): Promise<void> {
  for (const {run, encoded} of traces) await writeRun(dataDir, {...run, info: {...run.info, parent_run}}, encoded);
}

/**
 * Stores the file as one run, unless its content is stored already. A refused file stores nothing. With one `known` for
 * many files, each stored run is read once.
 */
export async function importFile(
  dataDir: string,
  file: string,
  options: Options,
  log: Log,
  known: KnownRuns = new Map()
): Promise<ImportResult> {
  for (;;) {
    const {run, encoded, warnings} = await prepareImport(file, options, known);
    const stored = await withDataLock(dataDir, log, undefined, async () => {
      const twin = await storedTwin(dataDir, run, log, known);
      if (twin) {
        log.say(`${file}: its content is already stored as ${twin.run_id}.`);
        warnings.push(...(await meetTwin(dataDir, twin, run.info, options)));
        known.delete(twin.run_id);
        return twin;
      }
      if (existsSync(runDir(dataDir, run.info.run_id))) return undefined; // the id is taken: draw another
      await writeRun(dataDir, run, encoded);
      known.set(run.info.run_id, run.info);
      return run.info;
    });
    if (!stored) continue;
    if (encoded.launches && run.steps.length === 0) log.say(`${file}: ${noStepsAdvice(run.info)}`);
    return {file, run_id: stored.run_id, format: run.info.format as string, warnings};
  }
}
