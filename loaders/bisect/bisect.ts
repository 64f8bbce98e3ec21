// Finds the commit at which a claim's verdict turned. The definition stays today's, and no run is stored.

import type {Claim} from "../../src/core/claims/claims.js";
import {type CapturedFinding, type Finding, isCaptured} from "../../src/core/claims/finding.js";
import {InputError} from "../../src/core/errors.js";
import {formatReading, listOf} from "../../src/core/format.js";
import type {Run} from "../../src/core/runs/run.js";
import {type CaptureRequest, captureRun} from "../capture/capture.js";
import {kindOf} from "../capture/method.js";
import {type Selection, select} from "../capture/plan.js";
import {replicatesOf} from "../capture/replicates.js";
import {captureServing, planFor, requireRevisions} from "../capture/serving/capture.js";
import {git, mustGit} from "../capture/sources/git.js";
import {requireCommit} from "../capture/sources/repository.js";
import {readRevision, repositoryOf} from "../capture/sources/revision.js";
import {readSources} from "../capture/sources/sources.js";
import {type CaptureContext, withStation} from "../capture/stations.js";
import {bisectHistory} from "./history.js";
import {ATTEMPTS, isSettled, skipped, type Trial, tryClaim} from "./trial.js";

export interface BisectOptions extends Selection {
  claim: string;
  good: string;
  bad: string;
  device?: number;
}

export type Tested = {commit: string; subject: string} & Trial;

export interface Bisection {
  /** The first commit with the bad end's verdict. Null if none can be named; `reason` then says why. */
  commit: string | null;
  subject: string | null;
  reason: string | null;
  /** Where skipped commits hide the turn, each that it could be. */
  candidates: string[];
  /** In the order of testing: the good end, the bad end, then git's choices. */
  tested: Tested[];
}

function claimOf({slug, claims}: Finding, id: string): Claim {
  const claim = claims.find((each) => each.id === id);
  if (!claim)
    throw new InputError(`${slug} has no claim ${id}. It has ${listOf(claims.map((each) => each.id)) || "none"}.`);
  if (!claim.measured && !claim.compiled)
    throw new InputError(`${id} reads nothing that ${slug} measures or compiles, so no commit can turn it.`);
  return claim;
}

/** Each further attempt takes more processes, which narrows the interval. Two would give a wider one than one does. */
function forAttempt(finding: CapturedFinding, attempt: number): CapturedFinding {
  const replicates = replicatesOf(finding.experiment);
  const more = attempt > 1 && replicates > 1 && {replicates: replicates * attempt};
  return {...finding, experiment: {...finding.experiment, excerpts: [], ...more}};
}

const short = (commit: string): string => commit.slice(0, 12);

function describeTrial({verdict, estimate, low, high, reason}: Trial, {unit}: Claim): string {
  if (verdict === "skipped") return `skipped. ${reason}`;
  return estimate === null ? verdict : `${verdict}, at ${formatReading({estimate, low, high}, unit)}`;
}

type Capture = (request: CaptureRequest) => Promise<Run>;

/** Every commit is measured on one GPU. A claim about compiled code needs none. */
function withCapture<T>(
  context: CaptureContext,
  finding: CapturedFinding,
  claim: Claim,
  device: number | undefined,
  work: (capture: Capture) => Promise<T>
): Promise<T> {
  if (finding.experiment.serving) return work((request) => captureServing(context, request, {}, async () => {}));
  const compileOnly = !claim.measured && kindOf(finding.experiment) === "cuda";
  return withStation(context, [finding], {device, compileOnly}, ({bench, onGpu}) =>
    work((request) => onGpu((gpu) => captureRun(bench, context.places, {...request, gpu})))
  );
}

export async function bisect(context: CaptureContext, finding: Finding, options: BisectOptions): Promise<Bisection> {
  const {places, log} = context;
  if (!isCaptured(finding)) throw new InputError(`${finding.slug} has no experiment to run at each commit.`);
  const claim = claimOf(finding, options.claim);
  if (finding.experiment.serving) {
    requireRevisions(finding, "bisect");
    planFor(finding, options);
  } else select(finding.slug, finding.experiment, options);
  const current = await readSources(places, finding);
  const repository = await repositoryOf(places, current);
  const good = await requireCommit(repository, options.good, "--good");
  const bad = await requireCommit(repository, options.bad, "--bad");
  if (good !== bad && (await git(repository.folder, ["merge-base", "--is-ancestor", bad, good])).ok)
    throw new InputError(`--bad ${options.bad} comes before --good ${options.good}. Give the older commit as --good.`);
  const subjectOf = async (commit: string): Promise<string> =>
    (await mustGit(repository.folder, ["log", "-1", "--no-show-signature", "--format=%s", commit, "--"])).stdout.trim();

  const tested: Tested[] = [];
  const unnamed = (reason: string, candidates: string[] = []): Bisection => ({
    ...{commit: null, subject: null, reason, candidates, tested}
  });
  return withCapture(context, finding, claim, options.device, async (capture) => {
    // Measuring the same sources again could only let noise blame a commit that did not touch them.
    const known = new Map<string, Trial>();
    const trialAt = async (commit: string): Promise<Trial> => {
      const sources = await readRevision(places, current, commit, "At").catch((error) =>
        error instanceof InputError ? undefined : Promise.reject(error)
      );
      if (!sources) return skipped("It has none of this finding's sources.");
      const same = known.get(sources.hash);
      if (same) return {...same, attempts: 0};
      const trial = await tryClaim(claim, (attempt) => {
        if (attempt > 1) log.say(`  inconclusive, so measuring again (${attempt} of ${ATTEMPTS}).`);
        return capture({finding: forAttempt(finding, attempt), sources, selection: options});
      });
      known.set(sources.hash, trial);
      return trial;
    };
    const test = async (commit: string): Promise<Trial> => {
      const subject = await subjectOf(commit);
      log.say(`Testing ${short(commit)} ${subject}`);
      const trial = await trialAt(commit);
      log.say(`  ${describeTrial(trial, claim)}`.replaceAll("\n", "\n    "));
      tested.push({commit, subject, ...trial});
      return trial;
    };

    const unsettled = (end: "good" | "bad", {verdict}: Trial): Bisection =>
      unnamed(`${claim.id} has no verdict at --${end} ${options[end]}: it is ${verdict} there. Name another commit.`);
    const before = await test(good);
    if (!isSettled(before)) return unsettled("good", before);
    const after = await test(bad);
    if (!isSettled(after)) return unsettled("bad", after);
    if (before.verdict === after.verdict)
      return unnamed(
        `The two ends do not differ: ${claim.id} is ${after.verdict} at both ${options.good} and ${options.bad}.`
      );

    const candidates = await bisectHistory(repository, {good, bad}, async (commit) => {
      const trial = await test(commit);
      return isSettled(trial) ? (trial.verdict === before.verdict ? "good" : "bad") : "skip";
    });
    const [commit] = candidates;
    if (!commit) {
      const fork = short((tested.at(-1) as Tested).commit);
      return unnamed(
        `${claim.id} was already ${after.verdict} at ${fork}, where the two ends' branches part, so it turned on the way to ${options.good}. To find where, give --good ${fork} --bad ${options.good}.`
      );
    }
    if (candidates.length === 1)
      return {commit, subject: await subjectOf(commit), reason: null, candidates: [], tested};
    return unnamed(`Skipped commits hide the turn. It is one of ${listOf(candidates.map(short))}.`, candidates);
  });
}
