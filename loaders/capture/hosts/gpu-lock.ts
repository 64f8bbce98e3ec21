// One capture a GPU. The lock lies on the GPU's own machine, so it holds between workbooks, users and ssh sessions,
// and the system lifts it however its holder ends.

import {setTimeout as sleep} from "node:timers/promises";
import type {Log} from "../../log.js";
import {candidateGpus, cardOf, type Gpu, GpuBusy, PATIENCE, SETTLE_MS} from "./gpu.js";
import {describeFailure, type Host, HostFailure, Interrupted} from "./host.js";

export interface HeldGpu {
  gpu: Gpu;
  release(): Promise<void>;
}

const TAKEN = 75;
const FOREVER_MS = 2 ** 31 - 1;
// A folder, since anyone may open one that another user made in /tmp.
const HOLD = [
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the shell's expansion
  'lock="${WORKBOOK_LOCKS:-/tmp}/kernel-workbook-gpu-$1"',
  'mkdir -p -m 755 -- "$lock" && exec 9<"$lock"',
  `flock -n -E ${TAKEN} 9`,
  `echo held && exec sleep ${Math.floor(FOREVER_MS / 1000)}`
].join(" && ");

/** Undefined if another capture holds it. */
function tryLock(host: Host, gpu: Gpu): Promise<HeldGpu | undefined> {
  const stop = new AbortController();
  return new Promise((resolve, reject) => {
    const release = async (): Promise<void> => {
      stop.abort();
      await holding;
    };
    const options = {signal: stop.signal, silenceMs: FOREVER_MS, onLine: () => resolve({gpu, release})};
    const holding = host
      .run(["sh", "-c", HOLD, "sh", cardOf(gpu)], options)
      .then((outcome) => {
        if (outcome.status === TAKEN) return resolve(undefined);
        throw new HostFailure(`Could not lock GPU ${gpu.index}: ${describeFailure(outcome)}`);
      })
      .catch(reject);
  });
}

export interface GpuWish {
  /** As nvidia-smi numbers it. */
  device?: number;
  /** Only these will do, if the host has any. */
  fits?(gpu: Gpu): boolean;
  /** Count one that another capture holds as busy. */
  impatient?: boolean;
  /** Do not say that it waits, since the holder may be another job of this command. */
  quiet?: boolean;
  /** Ends the wait. */
  signal?: AbortSignal;
}

const RETRY_MS = 500;

/**
 * Locks an idle GPU; undefined where the host has none at all. It waits for one that another capture holds, which will
 * end. It throws if other work has them all, which may not.
 */
export async function holdGpu(host: Host, log: Log, wish: GpuWish = {}): Promise<HeldGpu | undefined> {
  for (let [waited, looks] = [false, 0]; ; ) {
    if (wish.signal?.aborted) throw new Interrupted();
    const all = await candidateGpus(host, log, wish.device);
    const gpus = wish.fits && all.some(wish.fits) ? all.filter(wish.fits) : all;
    const [first] = gpus;
    if (!first) return undefined;
    let awaited = false;
    for (const gpu of gpus.toSorted((a, b) => Number(a.busy) - Number(b.busy))) {
      const held = await tryLock(host, gpu);
      if (held && !gpu.busy) return held;
      await held?.release();
      awaited ||= !held && !wish.impatient;
    }
    looks = awaited ? 0 : looks + 1;
    if (looks === (waited ? PATIENCE : 2)) throw new GpuBusy(first); // a capture's load takes a moment to fade
    if (awaited && !waited && !wish.quiet)
      log.say(`Waiting for ${gpus.length > 1 ? "a GPU" : `GPU ${first.index}`}, which another capture holds.`);
    waited ||= awaited;
    await sleep(awaited ? RETRY_MS : SETTLE_MS);
  }
}
