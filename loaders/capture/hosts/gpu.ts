import {setTimeout as sleep} from "node:timers/promises";
import {InputError} from "../../../src/core/errors.js";
import type {Log} from "../../log.js";
import {sha256} from "../sources/sources.js";
import {describeFailure, type Host, HostFailure, notInstalled} from "./host.js";

export interface Gpu {
  /** As nvidia-smi numbers it. CUDA's own numbers differ, so the harness is given the UUID. */
  index: number;
  uuid: string;
  name: string;
  arch: string;
  driver: string;
  busy: boolean;
}

/** Tells two cards apart, and does not name either. */
export const cardOf = ({uuid}: Gpu): string => sha256(uuid).slice(0, 12);

export class GpuBusy extends HostFailure {
  constructor({index, name}: Gpu) {
    super(`GPU ${index} (${name}) is busy, and was left alone. Try again when it is idle.`);
  }
}

const BUSY_PERCENT = 10;
/** Load is an average over up to a second, so a job that has just ended still shows. */
export const SETTLE_MS = 1500;

async function query(host: Host, fields: string, log?: Log): Promise<string[][]> {
  const outcome = await host.run(["nvidia-smi", fields, "--format=csv,noheader,nounits"], {silenceMs: 60_000});
  if (!outcome.ok && !notInstalled(outcome)) log?.say(`nvidia-smi did not answer: ${describeFailure(outcome)}`);
  const lines = outcome.ok ? outcome.stdout.split("\n").filter((line) => line.trim()) : [];
  return lines.map((line) => line.split(",").map((cell) => cell.trim()));
}

/** As CUDA reads the variable: in its order, up to the first entry that does not name exactly one GPU. */
function visibleGpus(gpus: Gpu[], variable: string): Gpu[] {
  const visible: Gpu[] = [];
  for (const id of variable.split(",").map((entry) => entry.trim())) {
    const fitting = gpus.filter(
      ({index, uuid}) => id === String(index) || (/^(GPU|MIG)-/.test(id) && uuid.startsWith(id))
    );
    const named = id === String(fitting[0]?.index) ? fitting.slice(0, 1) : fitting; // CUDA takes a card's first slice
    if (named.length !== 1) break;
    visible.push(...named);
  }
  return visible;
}

/** A card under MIG runs kernels only on its slices, so they stand in its place, under the names that CUDA gives them. */
async function withSlices(host: Host, cards: Gpu[]): Promise<Gpu[]> {
  const listing = (await host.run(["nvidia-smi", "-L"], {silenceMs: 60_000})).stdout.split(/^(?=GPU \d)/m);
  return cards.flatMap((card) => {
    const part = listing.find((text) => text.includes(`(UUID: ${card.uuid})`)) ?? "";
    const slices = [...part.matchAll(/^\s+(MIG \S+) .*\(UUID: (.+)\)/gm)];
    return slices.length > 0
      ? slices.map(([, size, uuid = ""]) => ({...card, uuid, name: `${card.name} ${size}`}))
      : card;
  });
}

/** The GPUs that CUDA_VISIBLE_DEVICES allows on the host; none where there is no driver. */
export async function listGpus(host: Host, log?: Log): Promise<Gpu[]> {
  const rows = await query(host, "--query-gpu=index,uuid,compute_cap,driver_version,utilization.gpu,name", log);
  if (rows.length === 0) return [];
  const inUse = (await query(host, "--query-compute-apps=gpu_uuid")).flat();
  const cards = rows.map(([index, uuid = "", capability = "", driver = "", utilization, ...name]) => ({
    index: Number(index),
    uuid,
    name: name.join(", "),
    arch: `sm_${capability.replace(".", "")}`,
    driver,
    // A container does not see other containers' processes, but it sees their load.
    busy: inUse.includes(uuid) || Number(utilization) > BUSY_PERCENT
  }));
  const gpus = await withSlices(host, cards);
  const variable = await host.run(["printenv", "CUDA_VISIBLE_DEVICES"]);
  const visible = variable.ok ? visibleGpus(gpus, variable.stdout) : gpus;
  if (visible.length === 0) log?.say("CUDA_VISIBLE_DEVICES names no GPU of those that nvidia-smi lists.");
  return visible;
}

/** The GPUs that a capture may use: all, or the one asked for. */
export async function candidateGpus(host: Host, log: Log, device?: number): Promise<Gpu[]> {
  const gpus = await listGpus(host, log);
  const asked = gpus.filter(({index}) => device === undefined || index === device);
  if (asked.length > 0 || gpus.length === 0) return asked;
  throw new InputError(
    `There is no GPU ${device}. The GPUs are ${gpus.map(({index, name}) => `${index} (${name})`).join(", ")}.`
  );
}

/** An idle one of those, else a busy one. It is kept for scripts: a capture calls `holdGpu`, which also locks it. */
export async function chooseGpu(host: Host, log: Log, device?: number): Promise<Gpu | undefined> {
  const gpus = await candidateGpus(host, log, device);
  return gpus.find(({busy}) => !busy) ?? gpus[0];
}

export const PATIENCE = 5;

/** A job may have started since the GPU was chosen. Our own last harness is given time to leave. */
export async function requireIdle(host: Host, gpu: Gpu): Promise<void> {
  for (let looks = 1; (await listGpus(host)).some(({uuid, busy}) => uuid === gpu.uuid && busy); looks++) {
    if (looks === PATIENCE) throw new GpuBusy(gpu);
    await sleep(SETTLE_MS);
  }
}
