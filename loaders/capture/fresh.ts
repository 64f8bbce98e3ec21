// Deciding what to capture, and storing it.

import pLimit from "p-limit";
import {type CapturedFinding, type Finding, isCaptured} from "../../src/core/claims/finding.js";
import {InputError} from "../../src/core/errors.js";
import {defaultRun, type Run} from "../../src/core/runs/run.js";
import {type PreparedImport, writeTraces} from "../import/import-file.js";
import type {Log} from "../log.js";
import {isExample, type Places} from "../places.js";
import {ReadOnlyData, requireWritable, withBuildLock, withDataLock} from "../store/lock.js";
import {listRuns, openChosenRun} from "../store/read.js";
import {writeRun} from "../store/write.js";
import {type CaptureRequest, captureRun, prepareAll} from "./capture.js";
import {GpuBusy} from "./hosts/gpu.js";
import {holdGpu} from "./hosts/gpu-lock.js";
import {CutShort} from "./hosts/host.js";
import {localHost} from "./hosts/local-host.js";
import {cannotCompile, findToolchain, NO_TOOLCHAIN, type Workbench, withWorkbench} from "./hosts/workbench.js";
import {COMPILED_ARCHS, kindOf} from "./method.js";
import {type Selection, select} from "./plan.js";
import {reportRun} from "./report.js";
import {captureServing, planFor, staleServing} from "./serving/capture.js";
import {provenanceOf} from "./sources/provenance.js";
import {readRevision} from "./sources/revision.js";
import {readSources} from "./sources/sources.js";
import {staleFindings} from "./stale.js";
import {type CaptureContext, spread, suiting} from "./stations.js";

export type {CaptureContext};

/** So that one command's jobs do not meet at the data's lock. */
const inTurn = pLimit(1);

/** Each run is stored as soon as it is captured, so that a later finding's failure cannot lose it. */
async function store(
  context: CaptureContext,
  finding: Finding,
  run: Run,
  started: number,
  traces: PreparedImport[] = []
) {
  const {places, log, signal} = context;
  const earlier = (await listRuns(places.dataDir, log)).filter(
    (info) => info.experiment === finding.slug && info.gpu === run.info.gpu
  );
  const previous = await openChosenRun(places.dataDir, earlier, defaultRun, log);
  const write = async (): Promise<void> => {
    await writeTraces(places.dataDir, run.info.run_id, traces);
    await writeRun(places.dataDir, run);
  };
  await inTurn(() => withDataLock(places.dataDir, log, signal, write));
  log.say(`${finding.slug}: stored ${run.info.run_id} after ${Math.round((Date.now() - started) / 1000)} s.`);
  reportRun(log, finding, run, previous);
}

async function captureAndStore(bench: Workbench, context: CaptureContext, request: CaptureRequest): Promise<Run> {
  const started = Date.now();
  const run = await captureRun(bench, context.places, request).catch((error) => {
    if (!(error instanceof CutShort)) throw error;
    throw new CutShort(
      error.message.replace(/$/m, " Runs that had finished are stored; the one in progress was dropped.")
    );
  });
  await store(context, request.finding, run, started);
  return run;
}

/** One after another, since each takes the machine. */
async function captureServers(context: CaptureContext, requests: CaptureRequest[], options: CaptureOptions = {}) {
  const runs: Run[] = [];
  for (const request of requests) {
    const started = Date.now();
    const keep = async (run: Run, traces: PreparedImport[]): Promise<void> =>
      options.scratch
        ? reportRun(context.log, request.finding, run, undefined)
        : store(context, request.finding, run, started, traces);
    runs.push(await captureServing(context, request, options, keep));
  }
  return runs;
}

const serves = ({experiment}: CapturedFinding): boolean => kindOf(experiment) === "serving";
const compiles = ({experiment}: CapturedFinding): boolean => kindOf(experiment) === "cuda";

async function refreshKernels(context: CaptureContext, findings: CapturedFinding[]): Promise<Run[]> {
  const {places, host, log, signal} = context;
  const installed = await findToolchain(host);
  const toolchain = COMPILED_ARCHS.some((arch) => installed?.archs.includes(arch)) ? installed : undefined;
  const lack = installed ? cannotCompile(installed, "sm_90") : "nvcc is not installed.";
  if (!toolchain && findings.some(compiles)) log.say(`Capture skipped: ${lack} Using the stored runs.`);
  const possible = findings.filter((finding) => toolchain || !compiles(finding));
  if (possible.length === 0) return [];
  const skipTiming = (why: string): undefined => void log.say(`Timing skipped: ${why} Using the stored runs.`);
  // Under the lock, another build's runs count as stored.
  const runs: Run[] = [];
  await withBuildLock(places.dataDir, log, signal, async () => {
    const held = await holdGpu(host, log, {signal, fits: suiting(possible), impatient: true}).then(
      (found) => found ?? skipTiming("there is no GPU."),
      (error) => (error instanceof GpuBusy ? skipTiming(error.message) : Promise.reject(error))
    );
    try {
      const needs = await staleFindings(context, possible, {toolchain, gpu: held?.gpu});
      if (needs.length === 0) return;
      await withWorkbench(host, toolchain ?? NO_TOOLCHAIN, log, async (bench) => {
        for (const need of needs) {
          const doing = need.gpu ? `capturing on ${need.gpu.name}` : "compiling";
          log.say(`${need.finding.slug}: ${doing}, since ${need.why}.`);
          runs.push(await captureAndStore(bench, context, need));
        }
      });
    } finally {
      await held?.release();
    }
  }).catch((error) => {
    if (!(error instanceof GpuBusy || error instanceof ReadOnlyData)) throw error;
    log.say(`Capture skipped: ${error.message} Using the stored runs.`);
  });
  return runs;
}

/** What a finding's data loader does first in a build: captures whatever is stale and can be captured here. Gives the new runs. */
export async function refresh(context: CaptureContext, all: Finding[]): Promise<Run[]> {
  const own = all.filter(({slug}) => !isExample(context.places, slug));
  if (own.length < all.length)
    context.log.say("The examples use their stored runs. To measure one: workbook capture SLUG.");
  const findings = own.filter(isCaptured);
  const kernels = findings.filter((finding) => !serves(finding));
  const runs = kernels.length > 0 ? await refreshKernels(context, kernels) : [];
  for (const finding of findings.filter(serves))
    runs.push(...(await captureServers(context, await staleServing(context, finding))));
  return runs;
}

/** The same for a data loader. Only `workbook build` sets WORKBOOK_CAPTURE, so a preview never captures. */
export async function ensureFresh(places: Places, findings: Finding[], log: Log, signal?: AbortSignal): Promise<Run[]> {
  if (process.env.WORKBOOK_CAPTURE !== "1") return [];
  return refresh({places, host: localHost(signal), log, signal}, findings);
}

export interface CaptureOptions extends Selection {
  device?: number;
  /** How many findings to capture at once, each on a GPU of its own. */
  jobs?: number;
  /** Store nothing. */
  scratch?: boolean;
  /** A git ref whose kernels are timed beside today's. */
  against?: string;
  /** Go on with a serving experiment that was interrupted. */
  resume?: boolean;
}

/** A bad selection, source or ref fails here, before any work. Edits from now on are no part of the run. */
async function requestFor({places}: CaptureContext, finding: CapturedFinding, options: CaptureOptions) {
  if (serves(finding)) planFor(finding, options);
  else select(finding.slug, finding.experiment, options);
  const read = await readSources(places, finding);
  const sources = {...read, provenance: await provenanceOf(places, read)};
  const against = options.against === undefined ? undefined : await readRevision(places, sources, options.against);
  return {finding, sources, against, selection: options};
}

async function captureKernels(
  context: CaptureContext,
  tasks: CaptureRequest[],
  options: CaptureOptions
): Promise<Run[]> {
  if (tasks.length === 0) return [];
  const {places, log} = context;
  const {device, scratch} = options;
  const jobs = device === undefined ? (options.jobs ?? 1) : 1;
  return spread(context, {
    ...{tasks, jobs, device},
    async prepare({bench, gpu}) {
      const placed = tasks.map((task) => ({...task, gpu}));
      if (tasks.length > 1) await prepareAll(bench, placed, {goldens: jobs === 1}); // each job has its own bundles
    },
    work: ({bench, onGpu}, task) =>
      onGpu(async (gpu) => {
        const where = gpu ? ` on ${gpu.name}${jobs > 1 ? ` (GPU ${gpu.index})` : ""}` : "";
        log.say(`${task.finding.slug}: capturing${where}.`);
        if (!scratch) return captureAndStore(bench, context, {...task, gpu});
        const run = await captureRun(bench, places, {...task, gpu});
        reportRun(log, task.finding, run, undefined);
        return run;
      })
  });
}

/** What `capture` does: new runs, fresh or not. */
export async function captureAnew(context: CaptureContext, all: Finding[], options: CaptureOptions): Promise<Run[]> {
  const findings = all.filter(isCaptured);
  const idle = all.filter((finding) => !isCaptured(finding)).map(({slug}) => `${slug} has no experiment to capture.`);
  if (findings.length === 0) throw new InputError(idle.join("\n") || "There is no finding to capture.");
  for (const line of idle) context.log.say(line);
  const requests: CaptureRequest[] = [];
  for (const finding of findings) requests.push(await requestFor(context, finding, options));
  if (!options.scratch) await requireWritable(context.places.dataDir);
  const servers = requests.filter(({finding}) => serves(finding));
  const kernels = requests.filter(({finding}) => !serves(finding));
  return [...(await captureKernels(context, kernels, options)), ...(await captureServers(context, servers, options))];
}
