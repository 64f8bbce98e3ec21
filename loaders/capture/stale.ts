// Which findings a build has to capture, and why.

import type {Benchmark, CapturedFinding} from "../../src/core/claims/finding.js";
import {defaultRun, type RunInfo} from "../../src/core/runs/run.js";
import type {Log} from "../log.js";
import {listRuns, openChosenRun} from "../store/read.js";
import type {CaptureRequest} from "./capture.js";
import {archOn, archsOf} from "./cuda/targets.js";
import {environmentOf, withoutHomes} from "./environment.js";
import {cardOf, type Gpu} from "./hosts/gpu.js";
import {isOwnFailure} from "./hosts/host.js";
import {cannotCompile, type Toolchain} from "./hosts/workbench.js";
import {versionOf} from "./program/command.js";
import {withVersion} from "./program/package.js";
import {RepoUnavailable} from "./sources/repository.js";
import {readSources, type Sources} from "./sources/sources.js";
import type {CaptureContext} from "./stations.js";

export type Need = CaptureRequest & {why: string};

/** What this machine has. The GPU is idle. */
export interface Means {
  toolchain?: Toolchain;
  gpu?: Gpu;
}

/** What a run of a finding would be made of here. */
interface SetUp {
  sources: Sources;
  compiler: string;
  gpu?: Gpu;
}

function skip(log: Log, {slug}: CapturedFinding, why: string): undefined {
  log.say(`${slug}: skipped. ${why}`);
}

/** Undefined, with the reason said, where this machine cannot reach the finding's repository. */
export const sourcesWithinReach = ({places, log}: CaptureContext, finding: CapturedFinding) =>
  readSources(places, finding).catch((error): undefined => {
    if (!(error instanceof RepoUnavailable)) throw error;
    return skip(log, finding, error.message);
  });

async function commandSetUp(
  context: CaptureContext,
  finding: CapturedFinding,
  command: Benchmark,
  {gpu}: Means
): Promise<SetUp | undefined> {
  const {host, log} = context;
  if (!gpu) return skip(log, finding, "A build runs its command only on an idle GPU.");
  try {
    const sources = await sourcesWithinReach(context, finding);
    return sources && {sources, gpu, compiler: await versionOf(host, withVersion(command, sources.files))};
  } catch (error) {
    if (!isOwnFailure(error)) throw error;
    return skip(log, finding, error.message);
  }
}

async function cudaSetUp(
  context: CaptureContext,
  finding: CapturedFinding,
  {toolchain, gpu}: Means
): Promise<SetUp | undefined> {
  const {log} = context;
  const {slug, experiment} = finding;
  if (!toolchain) return skip(log, finding, "It needs nvcc.");
  const lacks = archsOf(experiment).map((arch) => cannotCompile(toolchain, arch));
  const arch = gpu && archOn(experiment, gpu.arch);
  const obstacle = gpu && (arch ? cannotCompile(toolchain, arch) : `${slug} is not for ${gpu.arch}.`);
  if (obstacle) log.say(`Timing skipped: ${obstacle} Using the stored runs.`);
  const timedOn = obstacle ? undefined : gpu;
  if (!timedOn && lacks.every(Boolean)) return skip(log, finding, lacks[0] as string);
  const sources = await sourcesWithinReach(context, finding);
  return sources && {sources, gpu: timedOn, compiler: toolchain.compiler};
}

/** A slice's run bears the name that CUDA gave it, which is the card's and more. */
const isFrom = (info: RunInfo, gpu: Gpu): boolean =>
  info.gpu === gpu.name || (info.card === cardOf(gpu) && Boolean(info.gpu?.startsWith(gpu.name)));

async function needOf(
  context: CaptureContext,
  finding: CapturedFinding,
  means: Means,
  stored: RunInfo[]
): Promise<Need[]> {
  const {places, host, log} = context;
  const {command} = finding.experiment;
  const setUp = await (command ? commandSetUp(context, finding, command, means) : cudaSetUp(context, finding, means));
  if (!setUp) return [];

  const {sources, compiler, gpu} = setUp;
  const environment = await environmentOf(host, finding.experiment);
  const sieves: [why: string, keeps: (info: RunInfo) => boolean][] = [
    ["there is no full run yet", (info) => info.scope === "full" && (!gpu || isFrom(info, gpu))],
    ["the kernel sources or the sweep changed", (info) => info.source_hash === sources.hash],
    ["a recorded environment variable changed", (info) => info.environment === environment]
  ];
  let left = stored.filter(({experiment}) => experiment === finding.slug);
  for (const [why, keeps] of sieves) {
    left = left.filter(keeps);
    if (left.length === 0) return [{finding, sources, gpu, why}];
  }
  const sameCompiler = left.filter((info) => withoutHomes(info.compiler) === withoutHomes(compiler));
  const fresh = await openChosenRun(places.dataDir, sameCompiler, defaultRun, log);
  if (!fresh) return [{finding, sources, gpu, why: `no whole run is from ${compiler}`}];
  log.say(`${finding.slug}: reused ${fresh.info.run_id}; its sources, sweep and compiler are unchanged.`);
  return [];
}

/** The findings with no whole, full run of these sources and this compiler, on this GPU model if there is a GPU. */
export async function staleFindings(
  context: CaptureContext,
  findings: CapturedFinding[],
  means: Means
): Promise<Need[]> {
  const stored = await listRuns(context.places.dataDir, context.log);
  const needs: Need[] = [];
  for (const finding of findings) needs.push(...(await needOf(context, finding, means, stored)));
  return needs;
}
