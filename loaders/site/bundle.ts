// The work of a finding's data loader.

import {type Finding, isCaptured} from "../../src/core/claims/finding.js";
import {runsIn} from "../../src/core/import/sets.js";
import {defaultRun, type Run, type RunInfo, readRun} from "../../src/core/runs/run.js";
import {TABLES} from "../../src/core/runs/tables.js";
import {type BundleIndex, entryOf, INDEX_FILE} from "../../src/core/site/bundle.js";
import {RepoUnavailable} from "../capture/sources/repository.js";
import {readSources} from "../capture/sources/sources.js";
import {interruption} from "../cli/options.js";
import {loadFindings} from "../findings.js";
import {openImportedSets} from "../import/sets.js";
import type {Log} from "../log.js";
import type {Places} from "../places.js";
import {encodeTable} from "../store/encode.js";
import {intactRuns, listRuns, openChosenRun, readReported, runFiles} from "../store/read.js";
import {tell} from "./loader.js";

/** Null where it cannot be told: a reader's machine need not reach a finding's repository. */
export async function currentSourceHash(places: Places, finding: Finding, log?: Log): Promise<string | null> {
  if (!isCaptured(finding) || !(finding.experiment.sources.length || finding.experiment.repo)) return null;
  try {
    return (await readSources(places, finding)).hash;
  } catch (error) {
    if (!(error instanceof RepoUnavailable)) throw error;
    log?.warn(`${error.message} Whether its runs are stale is not known.`);
    return null;
  }
}

async function captureIfStale(places: Places, finding: Finding, log: Log): Promise<void> {
  const {ensureFresh} = await import("../capture/fresh.js");
  for (const {info} of await ensureFresh(places, [finding], log, interruption())) tell("captured", info.run_id);
}

/** Adds every file that reading the run takes, those of its traces among them, and gives its measurements instead. */
async function enclose(metadata: Record<string, string>, dataDir: string, id: string): Promise<Run["measurements"]> {
  const read = new Map<string, Uint8Array | undefined>();
  const run = await readRun(id, async (name) => read.set(name, await runFiles(dataDir, id)(name)).get(name));
  for (const name of [...read.keys()].sort()) {
    const bytes = name !== "measurements.parquet" && read.get(name);
    if (bytes) metadata[name] = Buffer.from(bytes).toString("base64");
  }
  return run?.measurements ?? [];
}

interface Holdings extends Pick<BundleIndex, "reported" | "sourceHash"> {
  /** The finding's own runs, newest first. */
  runs: RunInfo[];
  imported: RunInfo[];
}

/** The file that `readBundle` reads. It holds the run that is `shown`, which must be whole. */
export async function encodeBundle(
  dataDir: string,
  {runs, imported, reported, sourceHash}: Holdings,
  shown: RunInfo | null = defaultRun(runs) ?? null
): Promise<Uint8Array> {
  const index: BundleIndex = {
    ...{runs: runs.map(entryOf), imported: imported.map(entryOf)},
    ...{defaultId: shown?.run_id ?? null, reported, sourceHash}
  };
  const metadata = {[INDEX_FILE]: JSON.stringify(index)} as Record<string, string>;
  const measurements = shown ? await enclose(metadata, dataDir, shown.run_id) : [];
  return encodeTable(TABLES.measurements, measurements, metadata);
}

export async function findingBundle(places: Places, slug: string, log: Log): Promise<Uint8Array> {
  const {dataDir} = places;
  const [finding] = (await loadFindings(places, [slug])) as [Finding];
  if (process.env.WORKBOOK_CAPTURE === "1") await captureIfStale(places, finding, log); // its modules are slow to load

  const listed = await listRuns(dataDir, log);
  const runs = await intactRuns(
    dataDir,
    listed.filter(({experiment}) => experiment === slug),
    log
  );
  const shown = await openChosenRun(dataDir, runs, defaultRun, log);
  const holdings = {
    runs,
    imported: runsIn(await openImportedSets(dataDir, finding.imports, listed, log)),
    reported: await readReported(places, slug),
    sourceHash: await currentSourceHash(places, finding, log)
  };
  return encodeBundle(dataDir, holdings, shown?.info ?? null);
}
