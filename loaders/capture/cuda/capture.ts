// A finding whose kernels are linked with the harness.

import {setTimeout as sleep} from "node:timers/promises";
import {FailureError} from "../../../src/core/errors.js";
import {listOf} from "../../../src/core/format.js";
import {recordsOf} from "../../../src/core/formats/records.js";
import type {Captured, CaptureRequest} from "../capture.js";
import {type Gpu, requireIdle} from "../hosts/gpu.js";
import {cannotCompile, type Workbench} from "../hosts/workbench.js";
import {COMPILE_FLAGS, kindOf} from "../method.js";
import {scopeOf, select} from "../plan.js";
import {methodOf} from "../replicates.js";
import {rowsOf} from "../rows.js";
import {buildBinary} from "./compile.js";
import {compiledEvidence} from "./compiled.js";
import {generate, wantedGenerated, withGenerated} from "./generated.js";
import {describeKernels, gateSteps} from "./harness.js";
import {withLibraries} from "./libraries.js";
import {measure} from "./measure.js";
import {archOn, archsOf} from "./targets.js";

/** The request's GPU, if the finding's kernels are for it. */
const gpuFor = ({finding, gpu}: CaptureRequest): Gpu | undefined =>
  gpu && archOn(finding.experiment, gpu.arch) ? gpu : undefined;

/** All that is compiled for a capture. Asking again compiles nothing. */
async function build(bench: Workbench, {finding, sources, gpu, selection = {}, against}: CaptureRequest) {
  const {experiment} = finding;
  const all = archsOf(experiment);
  // Without a GPU the binary is only asked to list its kernels. sm_90 is where all of ours exist.
  const listing = all.toSorted((a, b) => Number(b === "sm_90") - Number(a === "sm_90"));
  const arch = ((gpu && archOn(experiment, gpu.arch)) ??
    listing.find((candidate) => !cannotCompile(bench.toolchain, candidate)) ??
    listing[0]) as string;
  const obstacle = cannotCompile(bench.toolchain, arch);
  if (obstacle) throw new FailureError(obstacle);
  const binary = await buildBinary(bench, sources, arch);
  const kernels = await describeKernels(bench, binary);
  const archs = [...new Set([...(scopeOf(selection) === "full" ? all : []), arch])];
  const compiled = await compiledEvidence(bench, sources, archs, kernels, [arch, ...(experiment.archs ?? [])]);
  return {arch, binary, kernels, compiled, library: against && (await buildBinary(bench, against, arch, "so"))};
}

/** A golden answer holds this thread while it is computed, so compilers are started in the gaps. */
const BREATHER_MS = 25;

/**
 * Does the work of several captures that needs no GPU, all at once and before anything is timed. A failure comes back
 * at that finding's own turn.
 */
export async function prepareAll(bench: Workbench, requests: CaptureRequest[], {goldens = true} = {}): Promise<void> {
  bench.log.say(`Preparing ${requests.length} findings.`);
  const parts = requests
    .filter(({finding}) => kindOf(finding.experiment) === "cuda")
    .map((request) => ({
      request,
      part: select(request.finding.slug, request.finding.experiment, request.selection ?? {})
    }));
  const compiling = parts.flatMap(({request, part}) => {
    const [gpu, generated] = [gpuFor(request), wantedGenerated(part)];
    return [gpu && generated && generate({bench, gpu}, generated, request.sources.files), build(bench, request)];
  });
  const writeGoldens = async (): Promise<void> => {
    for (const gateCase of parts.flatMap(({part}) => part.gate).filter(({golden}) => golden)) {
      await sleep(BREATHER_MS);
      await gateSteps(bench, [gateCase]);
    }
  };
  await Promise.allSettled([...compiling, goldens && writeGoldens()]);
}

function whyUntimed({finding, gpu}: CaptureRequest): {topic: string; text: string} {
  const archs = listOf(archsOf(finding.experiment));
  return {topic: "Times", text: `These kernels are for ${archs}, and the ${gpu?.name} is ${gpu?.arch}.`};
}

export async function captureCuda(bench: Workbench, request: CaptureRequest): Promise<Captured> {
  const {finding, sources, selection = {}, against} = request;
  const {compiler, addedFlags} = bench.toolchain;
  const experiment = select(finding.slug, finding.experiment, selection);
  const gpu = gpuFor(request);
  const {arch, binary, kernels, compiled, library} = await build(bench, request);
  if (gpu) await requireIdle(bench.host, gpu);
  const hosted = gpu && (await withLibraries({bench, binary, gpu}, experiment, sources, against !== undefined));
  const measured =
    hosted &&
    (await withGenerated(hosted.harness, hosted.experiment, sources.files, (harness, part) =>
      measure(harness, part, kernels, library)
    ));
  const rows = rowsOf(finding.slug, measured?.records ?? []);
  const [device] = recordsOf(measured?.records ?? [], "device");
  const notes = [rows, compiled, hosted, measured, measured?.sanitized].flatMap((part) => part?.notes ?? []);
  return {
    conditions: {
      // nvidia-smi may name the whole card where CUDA was given a slice of it.
      gpu: (device?.gpu.includes(" MIG ") ? device.gpu : gpu?.name) ?? null,
      arch: gpu?.arch ?? null,
      compiler,
      flags: [...COMPILE_FLAGS, ...addedFlags].join(" "),
      driver: gpu?.driver ?? null,
      sms: device?.sms ?? null,
      l2_bytes: device?.l2_bytes ?? null,
      method: gpu ? JSON.stringify(methodOf(experiment)) : null
    },
    rows: {
      ...rows,
      resources: compiled.resources.map((row) => ({
        ...row,
        runtime_ctas_per_sm: (row.arch === arch ? device?.ctas_per_sm[row.name] : undefined) ?? null
      })),
      instructions: compiled.instructions,
      sanitizer: measured?.sanitized.sanitizer ?? [],
      sources: [...(hosted?.sources ?? []), ...(measured?.sources ?? [])],
      notes: gpu === request.gpu ? notes : [whyUntimed(request), ...notes]
    }
  };
}
