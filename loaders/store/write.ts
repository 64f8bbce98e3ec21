import {randomBytes} from "node:crypto";
import {mkdir, mkdtemp, rename, rm, writeFile} from "node:fs/promises";
import {join} from "node:path";
import {FailureError, messageOf} from "../../src/core/errors.js";
import {EVIDENCE_TABLES, type EvidenceTable, type Run, type RunInfo} from "../../src/core/runs/run.js";
import {FORMAT_VERSION, type Row, TABLES, type Table} from "../../src/core/runs/tables.js";
import {encodeTable} from "./encode.js";
import {runDir} from "./read.js";

/** Rows that do not yet belong to a run. */
export type Evidence = {
  [Name in EvidenceTable]: (Omit<Row<Name>, "run_id" | keyof Omissible> & Omissible)[];
};
type Omissible = Partial<Pick<Row<"checks">, "replicate" | "expected" | "answer">>;
type Unsaid = "format" | "card" | "settings" | "former_labels" | "parent_run" | "environment" | "repo" | "knobs";
export type RunDetails = Omit<RunInfo, Unsaid | "run_id" | "format_version" | "tables"> &
  Partial<Pick<RunInfo, Unsaid>>;

export function emptyEvidence(): Evidence {
  return Object.fromEntries(EVIDENCE_TABLES.map((name) => [name, []])) as unknown as Evidence;
}

/** Such as `20260131-142233-block-h-9f3c`. */
export function newRunId({created_at, experiment}: Pick<RunInfo, "created_at" | "experiment">): string {
  const time = created_at.slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${time}-${experiment}-${randomBytes(2).toString("hex")}`;
}

/** Gives the evidence an id, by default a new one. Nothing is written yet. */
export function assembleRun(details: RunDetails, evidence: Evidence, run_id = newRunId(details)): Run {
  const held = EVIDENCE_TABLES.filter((name) => evidence[name].length > 0);
  const tables = EVIDENCE_TABLES.map((name) => {
    const omissible = ["replicate", "expected", "answer"].filter((column) => column in TABLES[name].columns);
    const unsaid = Object.fromEntries(omissible.map((column) => [column, null]));
    return [name, evidence[name].map((row) => ({run_id, ...unsaid, ...row}))];
  });
  return {
    info: {
      run_id,
      format: null,
      card: null,
      settings: null,
      former_labels: null,
      parent_run: null,
      environment: null,
      repo: null,
      knobs: null,
      ...details,
      format_version: FORMAT_VERSION,
      tables: held.join(",")
    },
    ...Object.fromEntries(tables)
  };
}

/** Where runs are written before they are renamed into `runs/`. Readers never look here. */
export const stagingDir = (dataDir: string): string => join(dataDir, ".staging");

/** Stores a run whole or not at all. `encoded` holds the tables that are Parquet files already. */
export async function writeRun(
  dataDir: string,
  run: Run,
  encoded: {[Name in EvidenceTable]?: Uint8Array} = {}
): Promise<void> {
  const target = runDir(dataDir, run.info.run_id);
  let aside: string | undefined;
  try {
    await mkdir(join(dataDir, "runs"), {recursive: true});
    await mkdir(stagingDir(dataDir), {recursive: true});
    aside = await mkdtemp(join(stagingDir(dataDir), "run-"));
    const folder = join(aside, run.info.run_id); // mkdtemp's own folder is private, and a run is not
    await mkdir(folder);
    await writeFile(join(folder, "runs.parquet"), encodeTable(TABLES.runs, [run.info]), {flush: true});
    for (const name of EVIDENCE_TABLES.filter((name) => encoded[name] || run[name].length > 0)) {
      await writeFile(join(folder, `${name}.parquet`), encoded[name] ?? encodeTable<Table>(TABLES[name], run[name]), {
        flush: true
      });
    }
    await rename(folder, target);
  } catch (error) {
    throw new FailureError(`${target}: the run could not be stored (${messageOf(error)}). No other run was touched.`);
  } finally {
    if (aside) await rm(aside, {recursive: true, force: true});
  }
}
