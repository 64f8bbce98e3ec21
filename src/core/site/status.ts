// How a finding stands in its newest runs: what the home page and `workbook check` both sum up.

import {least} from "d3-array";
import type {Finding} from "../claims/finding.js";
import {type Held, outcomesOf} from "../claims/outcome.js";
import {describeFailures} from "../compare/failures.js";
import {formatCount, formatGpu, formatReading, formatSpeedup, withoutGpu} from "../format.js";
import {jointGpu, jointId} from "../import/sets.js";
import {cellsOf} from "../runs/cells.js";
import {describeParams} from "../runs/params.js";
import type {Run, RunInfo} from "../runs/run.js";
import {SUITES} from "../scoreboard/suites.js";
import {kernelName} from "../scoreboard/summary.js";
import {pairedRatio} from "../statistics/statistics.js";
import {type Digest, digestOf, type Grounds, restsOnRuns, testedJudgement} from "./digest.js";
import {type Flip, flipsIn, type HistoryRow} from "./history.js";

/** The finding on one GPU's newest full run; or, where none is measured, on whatever evidence it has. */
export interface Standing {
  /** The GPU that measured it, in short unless two would read alike; otherwise null. */
  gpu: string | null;
  /** The same, or what stands in its place: `2 imported runs`. */
  evidence: string;
  run_id: string | null;
  stale: boolean;
  outcomes: Partial<Record<"result" | "explanation", Held>>;
}

/** One thing that a reader should know, and the run and the claim to link to. */
export interface Remark {
  text: string;
  run_id: string | null;
  claim?: string;
}

export interface Status {
  standings: Standing[];
  failures: Remark[];
  /** `wanted` is whether the claim turned the way that its finding expects. */
  flips: (Remark & {wanted: boolean; from: string})[];
  /** The claims that the default run leaves unsettled. */
  open: Remark[];
  /** Where a peer is faster. */
  losses: Remark[];
}

/** Whether a run is its GPU's newest, or newest full, among `runs` of any finding, which are newest first. */
export function isNewest(info: RunInfo, runs: RunInfo[]): boolean {
  const own = runs.filter(({experiment, gpu}) => experiment === info.experiment && gpu === info.gpu);
  return own[0] === info || own.find(({scope}) => scope === "full") === info;
}

const on = (gpu: string | null): string => (gpu ? ` on ${formatGpu(gpu)}` : "");

export function describeFlip(
  {claims}: Finding,
  {claim: id, gpu, verdict, run_id, before, ...now}: Flip
): Status["flips"][number] {
  const {unit = "", expect = "supported"} = claims.find((claim) => claim.id === id) ?? {};
  const readings = [before, now].map((side) => formatReading(side, unit)).join(", now ");
  const text = `${id}${on(gpu)} turned ${verdict}: it was ${readings}.`;
  return {text, run_id, claim: id, from: before.run_id, wanted: verdict === expect};
}

function standingOf({entry, imported, stale, claims}: Digest, all: Digest[]): Standing {
  const alike = (name: string): Digest[] => all.filter((each) => formatGpu(each.entry?.gpu ?? "") === formatGpu(name));
  const gpu = entry?.gpu ? (alike(entry.gpu).length > 1 ? entry.gpu : formatGpu(entry.gpu)) : null;
  const without = claims.some(restsOnRuns) ? "no stored run" : "reported or modelled";
  const other = imported.length > 0 ? formatCount(imported.length, "imported run") + on(jointGpu(imported)) : without;
  return {
    ...{gpu, stale, run_id: entry?.run_id ?? jointId(imported)},
    evidence: gpu ?? (entry ? withoutGpu(entry.kind) : other),
    outcomes: Object.fromEntries(outcomesOf(claims).map(({tests, held}) => [tests, held]))
  };
}

function openClaims({claims}: Digest): Remark[] {
  return claims.flatMap(({id: claim, judgements}) => {
    const {verdict, reason, run_id = null, gpu = null, kind, deciding} = testedJudgement({judgements}) ?? {};
    if (reason) return [{claim, run_id, text: `${claim}${on(gpu)} is ${verdict}. ${reason}`}];
    const text = `${claim} is ${verdict} by single readings, which compare calls inconclusive. Import repeats.`;
    return kind === "imported" && deciding?.basis === "single" ? [{claim, run_id, text}] : [];
  });
}

/** Over every shape at which a peer was timed, in the scoreboard's suites or not. */
function lossesIn(run: Run): Remark[] {
  const {experiment, gpu, run_id} = run.info;
  const suites = SUITES.filter(({finding}) => finding === experiment);
  return [...new Map(suites.flatMap(({ours, peers}) => peers.map((peer) => [peer, ours])))].flatMap(([peer, ours]) => {
    const shapes = cellsOf(run, "duration", {variant: peer}).flatMap(({params, rounds}) =>
      cellsOf(run, "duration", {variant: ours, where: params}).flatMap((own) => {
        const speedup = pairedRatio(rounds, own.rounds);
        return speedup ? [{...speedup, params}] : [];
      })
    );
    const lost = shapes.filter(({high}) => high !== null && high < 1);
    const worst = least(lost, ({estimate}) => estimate);
    if (!worst) return [];
    const text = `${kernelName(peer)} is faster at ${lost.length} of ${formatCount(shapes.length, "shape")}${on(gpu)}; ours is up to ${formatSpeedup(worst.estimate)} (${describeParams(worst.params)}).`;
    return [{text, run_id}];
  });
}

/** With only a quick or filtered run a finding is untested, which is not the same as having no run. */
function standOnPart(status: Status, {experiment, run_id, scope}: RunInfo, history: HistoryRow[]): Status {
  const [standing] = status.standings;
  if (standing?.run_id !== null) return status;
  const inPart = new Set(history.filter((row) => row.run_id === run_id).map(({claim}) => claim));
  return {
    ...status,
    standings: [{...standing, run_id, evidence: `only a ${scope} run`}],
    open: [
      {run_id, text: `A ${scope} run settles no claim. For a full one: workbook capture ${experiment}`},
      ...status.open.filter(({claim = ""}) => !inPart.has(claim))
    ]
  };
}

/** `newest` holds the runs that `isNewest` picks, newest first. A partial one counts only for its failed checks. */
export function statusOf(
  finding: Finding,
  newest: Run[],
  history: HistoryRow[],
  grounds: Omit<Grounds, "run">
): Status {
  const own = newest.filter(({info}) => info.experiment === finding.slug);
  const full = own.filter(({info}) => info.scope === "full");
  const measured = full.filter(({info}) => info.kind === "measured");
  const shown = measured.length > 0 ? measured : [full[0]];
  const digests = shown.map((run) => digestOf(finding, {...grounds, run}));
  const ids = full.map(({info}) => info.run_id);
  const status = {
    standings: digests.map((digest) => standingOf(digest, digests)),
    failures: own.flatMap((run) =>
      describeFailures(run).map((text) => ({
        text: run.info.gpu ? `On ${formatGpu(run.info.gpu)}, ${text}` : text,
        run_id: run.info.run_id
      }))
    ),
    flips: flipsIn(history, ids).map((flip) => describeFlip(finding, flip)),
    open: openClaims(digests[0] as Digest),
    losses: measured.flatMap(lossesIn)
  };
  return own[0] ? standOnPart(status, own[0].info, history) : status;
}
