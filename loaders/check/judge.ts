// Judges one finding on every stored run.

import {ascending} from "d3-array";
import {type Judgement, judgeImported, judgeRun, judgeStanding} from "../../src/core/claims/claims.js";
import type {Finding} from "../../src/core/claims/finding.js";
import {messageOf} from "../../src/core/errors.js";
import {listOf} from "../../src/core/format.js";
import {type ImportedSets, setsOf} from "../../src/core/import/sets.js";
import type {Run, RunInfo} from "../../src/core/runs/run.js";
import {flipsSince, type HistoryRow, historyOf} from "../../src/core/site/history.js";
import {describeFlip, isNewest, type Status, statusOf} from "../../src/core/site/status.js";
import {changedVariables} from "../capture/environment.js";
import {openImportedSets} from "../import/sets.js";
import type {Log} from "../log.js";
import type {Places} from "../places.js";
import {currentSourceHash} from "../site/bundle.js";
import {openRun, readReported} from "../store/read.js";
import type {Baseline} from "./baseline.js";

export interface Checked extends Status {
  finding: Finding;
  /** On the reported table, the models and the imported runs, then on each run, newest first. */
  judgements: Judgement[];
  /** Each GPU's newest full run, after the one that it is held against. */
  pairs: [before: Run, now: Run][];
}

/** The sets are judged as one, on whichever GPUs they name. */
function importedHistory({claims}: Finding, sets: ImportedSets): HistoryRow[] {
  return claims
    .flatMap((claim) => judgeImported(claim, sets))
    .map((judgement) => ({...judgement, run_id: judgement.run_id ?? "", gpu: null, created_at: "", scope: "full"}));
}

export async function checkFinding(
  at: Places,
  finding: Finding,
  infos: RunInfo[],
  log: Log,
  since?: Baseline
): Promise<Checked> {
  const {slug, claims, imports} = finding;
  const reported = await readReported(at, slug);
  const sets = await openImportedSets(at.dataDir, imports, infos, log);
  const judgements = claims.flatMap((claim) => [...judgeStanding(claim, reported), ...judgeImported(claim, sets)]);
  const [history, intact, newest, pairs]: [HistoryRow[], RunInfo[], Run[], Checked["pairs"]] = [[], [], [], []];
  /** Runs come newest first, so a GPU's first earlier run is the one to hold its newest against. */
  const pair = (before: Run): void => {
    const now = newest.find(({info}) => info.scope === "full" && info.gpu === before.info.gpu);
    if (now && before.info.scope === "full" && !pairs.some(([, other]) => other === now)) pairs.push([before, now]);
  };
  for (const info of infos.filter(({experiment}) => experiment === slug)) {
    const run = await openRun(at.dataDir, info, log);
    if (!run) continue;
    judgements.push(...claims.flatMap((claim) => judgeRun(claim, run)).filter(({run_id}) => run_id !== null));
    history.push(...historyOf(claims, run));
    intact.push(info);
    if (!since) pair(run);
    if (isNewest(info, intact)) newest.push(run);
  }
  // A kind of evidence that no run has is listed once, as no-data.
  const lacking = (absent: Judgement): boolean =>
    !judgements.some(({claim, kind}) => claim === absent.claim && kind === absent.kind);
  judgements.push(...claims.flatMap((claim) => judgeRun(claim, undefined)).filter(lacking));

  // Verdicts need no kernel source, so a checkout that lacks it can still be checked.
  const sourceHash = await currentSourceHash(at, finding, log).catch((error) => {
    log.warn(`${slug}: its runs may be stale. ${messageOf(error)}`);
    return null;
  });
  const status = statusOf(finding, newest, history, {reported, sets, sourceHash});
  for (const standing of status.standings) {
    const info = intact.find(({run_id}) => run_id === standing.run_id);
    const changed = info && finding.experiment ? changedVariables(finding.experiment, info) : [];
    if (changed.length === 0) continue;
    standing.stale = true;
    log.warn(`${slug}: ${standing.run_id} is stale, since this shell differs from it in ${listOf(changed)}.`);
  }
  if (since) {
    const [earlier, imported]: [HistoryRow[], Run[]] = [[], []];
    for await (const run of since.runsOf(finding)) {
      if (run.info.kind === "imported") imported.push(run);
      else earlier.push(...historyOf(claims, run));
      pair(run);
    }
    earlier.push(...importedHistory(finding, setsOf(imports, imported)));
    const flips = flipsSince(earlier, [...history, ...importedHistory(finding, sets)]);
    const unheld = newest.filter((run) => run.info.scope === "full" && !pairs.some(([, now]) => now === run));
    for (const {info} of unheld)
      log.warn(`${slug}: ${since.ref} holds no run like ${info.run_id}, so it is held against the run before it.`);
    const kept = status.flips.filter(({run_id}) => unheld.some(({info}) => info.run_id === run_id));
    const turned = [...kept, ...flips.map((flip) => describeFlip(finding, flip))];
    status.flips = [...new Map(turned.map((flip) => [flip.text, flip])).values()];
  }
  return {...status, finding, pairs, judgements: judgements.sort((a, b) => ascending(a.claim, b.claim))};
}
