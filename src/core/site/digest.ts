// A finding's verdicts on one run, as plain data: what the home page, page heads, search and badges are made from.

import {groups} from "d3-array";
import {type Claim, type EvidenceKind, type Judge, type Judgement, judgeAll} from "../claims/claims.js";
import type {Correction, Finding} from "../claims/finding.js";
import {type ImportedSets, runsIn} from "../import/sets.js";
import type {Reported} from "../runs/reported.js";
import {defaultRun, type Run} from "../runs/run.js";
import {entryOf, type RunEntry} from "./bundle.js";
import type {Status} from "./status.js";

export type JudgedClaim = Omit<Claim, EvidenceKind> & {judgements: Judgement[]};
export type WorkedCorrection = Omit<Correction, "calculation"> & {calculation: string};

export interface Digest {
  slug: string;
  title: string;
  conclusion: string;
  entry: RunEntry | null;
  /** No digest of ours has it: `status` lists the GPUs. */
  otherGpus?: RunEntry[];
  /** How it stands in the newest runs. Only the home page's digests have it. */
  status?: Status;
  /** The imported runs that the verdicts rest on. */
  imported: RunEntry[];
  /** Whether the kernel sources or the sweep have changed since the run. */
  stale: boolean;
  claims: JudgedClaim[];
  corrections: WorkedCorrection[];
}

export interface Grounds {
  reported: Reported[];
  run: Run | undefined;
  sourceHash: string | null;
  sets?: ImportedSets;
}

export function digestOf(
  {slug, title, claims, conclusion, corrections = []}: Finding,
  {reported, run, sourceHash, sets = {}}: Grounds,
  judge?: Judge
): Digest {
  const judgements = judgeAll(claims, reported, run, sets, judge);
  return {
    slug,
    title,
    conclusion: conclusion(judgements),
    entry: run ? entryOf(run.info) : null,
    imported: runsIn(sets).map(entryOf),
    stale: run !== undefined && sourceHash !== null && run.info.source_hash !== sourceHash,
    claims: claims.map(({id, says, quantity, unit, bound, tests, expect, target}) => ({
      ...{id, says, quantity, unit, bound, tests, expect, target},
      judgements: judgements.filter(({claim}) => claim === id)
    })),
    corrections: corrections.flatMap((correction) => {
      const calculation = correction.calculation({reported, run, judgements});
      return calculation === undefined ? [] : [{...correction, calculation}];
    })
  };
}

/** The newest full run of each GPU but that of the default run. */
export function otherGpus(runs: RunEntry[]): RunEntry[] {
  const shown = defaultRun(runs)?.gpu;
  return groups(runs, ({gpu}) => gpu).flatMap(([gpu, own]) => (gpu !== null && gpu !== shown && defaultRun(own)) || []);
}

/** False for a claim that is judged on the reported table and on models alone. */
export function restsOnRuns({judgements}: Pick<JudgedClaim, "judgements">): boolean {
  return judgements.some(({kind}) => kind !== "reported" && kind !== "modelled");
}

const STRENGTH = ["measured", "imported", "compiled", "modelled", "reported"];
const SEVERITY = ["refuted", "inconclusive", "supported"];

/** The one verdict that stands for a claim: of the most direct kind of evidence that has any, the least favourable. */
export function leadingJudgement({judgements}: Pick<JudgedClaim, "judgements">): Judgement | undefined {
  const rank = ({kind, verdict}: Judgement): number =>
    STRENGTH.indexOf(kind) * SEVERITY.length + SEVERITY.indexOf(verdict);
  return judgements.filter(({verdict}) => verdict !== "no-data").sort((a, b) => rank(a) - rank(b))[0] ?? judgements[0];
}

/** The same without the reported figures: they are what is on trial, so they settle nothing. */
export const testedJudgement = ({judgements}: Pick<JudgedClaim, "judgements">): Judgement | undefined =>
  leadingJudgement({judgements: judgements.filter(({kind}) => kind !== "reported")});

/** `measured on NVIDIA H100`, `compiled for sm_120`. */
export function describeSource({kind, gpu}: Pick<Judgement, "kind" | "gpu">): string {
  return gpu ? `${kind} ${kind === "compiled" || kind === "modelled" ? "for" : "on"} ${gpu}` : kind;
}
