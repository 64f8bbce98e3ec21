// The work of the survey's data loader: one pass over every stored run, for what spans runs or findings.

import JSZip from "jszip";
import type {Finding} from "../../src/core/claims/finding.js";
import {FailureError, messageOf} from "../../src/core/errors.js";
import {formatCount} from "../../src/core/format.js";
import {defaultRun, type Run, type RunInfo} from "../../src/core/runs/run.js";
import {TABLES} from "../../src/core/runs/tables.js";
import {SCOREBOARD, scoreboardRows} from "../../src/core/scoreboard/scoreboard.js";
import {type Digest, digestOf} from "../../src/core/site/digest.js";
import {type HistoryRow, historyOf} from "../../src/core/site/history.js";
import {isNewest, statusOf} from "../../src/core/site/status.js";
import {openImportedSets} from "../import/sets.js";
import type {Log} from "../log.js";
import type {Places} from "../places.js";
import {encodeTable} from "../store/encode.js";
import {listIntactRuns, openChosenRun, openRun, readReported} from "../store/read.js";
import {reportedTable} from "../store/tables.js";
import {currentSourceHash} from "./bundle.js";

export interface Survey {
  /** The runs that can be read whole, newest first. */
  runs: RunInfo[];
  /** Each finding, on its default run. */
  digests: Digest[];
  /** By slug. */
  histories: Map<string, HistoryRow[]>;
  /** The tables of the SQL page that no run stores, as Parquet. */
  derived: Record<"reported" | "scoreboard", Uint8Array>;
}

/** A definition is its author's code, so its failure names the definition and the run. */
function judging<T>({slug, imports}: Finding, run: Run | undefined, judge: () => T): T {
  try {
    return judge();
  } catch (error) {
    const evidence = run ? `the run ${run.info.run_id}` : imports ? "its imported runs" : "the reported figures";
    throw new FailureError(`findings/${slug}.ts: its claims could not be judged on ${evidence} (${messageOf(error)}).`);
  }
}

export async function surveyRuns(places: Places, findings: Finding[], log: Log): Promise<Survey> {
  const histories = new Map(findings.map(({slug}) => [slug, [] as HistoryRow[]]));
  const listed = await listIntactRuns(places.dataDir, log);
  const runs: RunInfo[] = [];
  const newest: Run[] = [];
  const scoreboard: ReturnType<typeof scoreboardRows> = [];
  for (const [i, info] of listed.entries()) {
    log.progress("reading runs", i + 1, listed.length);
    // A run of no finding, such as an imported trace, bears on no claim and may be very large.
    const finding = findings.find(({slug}) => slug === info.experiment);
    const run = finding && (await openRun(places.dataDir, info, log));
    if (run || !finding) runs.push(info);
    if (run && isNewest(info, runs)) newest.push(run);
    if (run) scoreboard.push(...scoreboardRows(run));
    if (run) histories.get(finding.slug)?.push(...judging(finding, run, () => historyOf(finding.claims, run)));
  }

  const digests: Digest[] = [];
  for (const finding of findings) {
    const own = runs.filter(({experiment}) => experiment === finding.slug);
    const run = await openChosenRun(places.dataDir, own, defaultRun, log);
    const reported = await readReported(places, finding.slug);
    const sourceHash = await currentSourceHash(places, finding);
    const sets = await openImportedSets(places.dataDir, finding.imports, runs, log);
    const digest = judging(finding, run, () => digestOf(finding, {reported, run, sourceHash, sets}));
    const status = statusOf(finding, newest, histories.get(finding.slug) ?? [], {reported, sourceHash, sets});
    digests.push({...digest, status});
  }
  const derived = {reported: await reportedTable(places, findings), scoreboard: encodeTable(SCOREBOARD, scoreboard)};
  return {runs, digests, histories, derived};
}

export async function surveyArchive(places: Places, findings: Finding[], log: Log): Promise<Uint8Array> {
  const {runs, digests, histories, derived} = await surveyRuns(places, findings, log);
  if (process.env.WORKBOOK_OUT)
    log.say(
      `Building the site from ${formatCount(findings.length, "finding")} and ${formatCount(runs.length, "stored run")}.`
    );
  const archive = new JSZip();
  archive.file("runs.parquet", encodeTable(TABLES.runs, runs));
  archive.file("digests.json", JSON.stringify(digests));
  for (const [slug, rows] of histories) archive.file(`history/${slug}.json`, JSON.stringify(rows));
  for (const [name, bytes] of Object.entries(derived)) archive.file(`${name}.parquet`, bytes);
  return archive.generateAsync({type: "uint8array"});
}
