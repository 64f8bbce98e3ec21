// A serving finding, from its definition to a run.

import type {CapturedFinding} from "../../../src/core/claims/finding.js";
import {InputError} from "../../../src/core/errors.js";
import {defaultRun, type Run} from "../../../src/core/runs/run.js";
import type {Serving} from "../../../src/core/serving/definition.js";
import type {PreparedImport} from "../../import/import-file.js";
import {topFor} from "../../places.js";
import {withServingLock} from "../../store/lock.js";
import {listRuns, openChosenRun} from "../../store/read.js";
import {type CaptureRequest, runFrom} from "../capture.js";
import {environmentOf} from "../environment.js";
import type {HostOptions} from "../hosts/open.js";
import {NO_TOOLCHAIN, type Workbench, withWorkbench} from "../hosts/workbench.js";
import {scopeOf} from "../plan.js";
import {replicatesOf} from "../replicates.js";
import {placeSources} from "../sources/place.js";
import type {Sources} from "../sources/sources.js";
import {sourcesWithinReach} from "../stale.js";
import type {CaptureContext} from "../stations.js";
import {openJournal} from "./journal.js";
import {type Plan, planOf, withTwins} from "./plan.js";
import {checkPrograms, warnOfSettings} from "./preflight.js";
import {environmentOfServing, importTraces, servingConditions, servingRows} from "./run.js";
import type {Place} from "./server/commands.js";
import {makeStarts} from "./starts.js";

export interface ServingOptions extends HostOptions {
  device?: number;
  against?: string;
  resume?: boolean;
  scratch?: boolean;
}

const ELSEWHERE = "Let serving.start reach the other machine, and give serving.url and serving.stop";
const REFUSED = {
  host: ELSEWHERE,
  slurm: ELSEWHERE,
  device: "Set CUDA_VISIBLE_DEVICES, which the server inherits"
};

export function requireRevisions(
  {slug, experiment}: Pick<CapturedFinding, "slug" | "experiment">,
  asked: string
): void {
  if (experiment.repo || experiment.sources.length > 0) return;
  throw new InputError(
    `${asked} needs the server's code, and ${slug} does not say where that is. Give experiment.repo, or its sources under kernels/.`
  );
}

/** A server of the workbook's own starts where it lies. Another repository's, or another commit's, starts in a copy. */
async function placeFor(context: CaptureContext, bench: Workbench, slug: string, sources: Sources): Promise<Place> {
  const {places} = context;
  if (!sources.repo && !("commit" in sources)) return {cwd: topFor(places, slug), env: {}};
  const {cwd, pythonPath} = await placeSources(bench, sources);
  const PYTHONPATH = [...pythonPath, process.env.PYTHONPATH].filter(Boolean).join(":");
  return {cwd: bench.absolute(cwd), env: PYTHONPATH ? {PYTHONPATH} : {}};
}

/** Throws where the options do not fit a server. */
export function planFor(
  {slug, experiment}: CapturedFinding,
  options: ServingOptions & CaptureRequest["selection"]
): Plan {
  for (const [flag, cure] of Object.entries(REFUSED))
    if (options[flag as keyof typeof REFUSED] !== undefined)
      throw new InputError(`--${flag} does not apply to ${slug}, which starts a server. ${cure}.`);
  if (options.against !== undefined) requireRevisions({slug, experiment}, "--against");
  return planOf(slug, experiment.serving as Serving, replicatesOf(experiment), options);
}

type Keep = (run: Run, traces: PreparedImport[]) => Promise<void>;

/** The finished starts stay on disk until `keep` has stored their run. */
export const captureServing = (context: CaptureContext, request: CaptureRequest, options: ServingOptions, keep: Keep) =>
  withWorkbench(context.host, NO_TOOLCHAIN, context.log, (bench) => serve(context, bench, request, options, keep));

async function serve(
  context: CaptureContext,
  bench: Workbench,
  request: CaptureRequest,
  {resume, scratch}: ServingOptions,
  keep: Keep
): Promise<Run> {
  const {places, host, log, signal} = context;
  const {finding, sources, selection = {}, against} = request;
  const {slug} = finding;
  const own = planFor(finding, selection);
  const plan = against ? withTwins(own, against.commit) : own;
  const place = await placeFor(context, bench, slug, sources);
  const oldPlace = against && (await placeFor(context, bench, slug, against));
  await checkPrograms(slug, plan.serving, place.cwd);
  warnOfSettings(log, slug, plan.serving);
  return withServingLock(places.dataDir, log, signal, async () => {
    const inherited = await environmentOf(host, finding.experiment);
    const environment = environmentOfServing(inherited, finding.experiment.serving as Serving);
    const bisecting = "commit" in sources;
    const trial = Boolean(scratch || against) || bisecting || scopeOf(selection) !== "full";
    const journal = await openJournal(places.dataDir, slug, plan, [[...sources.files], inherited], trial);
    let traces: PreparedImport[] = [];
    const run = await runFrom(host, places, request, async () => {
      const finished = await makeStarts({
        slug,
        plan,
        place,
        oldPlace,
        journal,
        log,
        signal,
        resume,
        resumable: !bisecting
      });
      const rows = servingRows(slug, finished);
      traces = await importTraces(slug, plan, finished, rows, log);
      return {conditions: {...servingConditions(plan, finished), environment}, rows};
    });
    const profiles = run.traces.map(({variant, params}, i) => ({variant, params, run: traces[i]?.run as Run}));
    const whole = profiles.length > 0 ? {...run, profiles} : run;
    await keep(whole, traces);
    await journal.close(plan.starts);
    return whole;
  });
}

/** What a build has to capture of this finding. A start takes minutes and a whole machine, so it has to opt in. */
export async function staleServing(context: CaptureContext, finding: CapturedFinding): Promise<CaptureRequest[]> {
  const {places, host, log} = context;
  const {slug, experiment} = finding;
  if (!experiment.serving?.captureOnBuild) {
    log.say(`${slug}: a build starts no server, and uses the stored runs. To measure it: workbook capture ${slug}.`);
    return [];
  }
  const sources = await sourcesWithinReach(context, finding);
  if (!sources) return [];
  const environment = environmentOfServing(await environmentOf(host, experiment), experiment.serving);
  const alike = (await listRuns(places.dataDir, log)).filter(
    (info) => info.experiment === slug && info.source_hash === sources.hash && info.environment === environment
  );
  const fresh = await openChosenRun(places.dataDir, alike, defaultRun, log);
  if (fresh) log.say(`${slug}: reused ${fresh.info.run_id}; its definition and sources are unchanged.`);
  return fresh ? [] : [{finding, sources}];
}
