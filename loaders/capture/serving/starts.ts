// Makes a plan's starts one after another, and writes each down as it finishes.

import {mkdtemp, rm} from "node:fs/promises";
import {tmpdir} from "node:os";
import {join, resolve} from "node:path";
import {mean} from "d3-array";
import {describeMiss} from "../../../src/core/compare/failures.js";
import {FailureError} from "../../../src/core/errors.js";
import {formatCount, formatNumber, listOf} from "../../../src/core/format.js";
import {THROUGHPUT} from "../../../src/core/runs/metrics.js";
import type {Log} from "../../log.js";
import {cardOf, listGpus} from "../hosts/gpu.js";
import {HostFailure} from "../hosts/host.js";
import {localHost} from "../hosts/local-host.js";
import type {Device, Finished, Journal} from "./journal.js";
import {describePlan, describeSeconds, type Plan, type Start, sideOf} from "./plan.js";
import {apiKeyOf, isLoopback, keyHider, scrubber} from "./secrets.js";
import {type Place, settingOf, urlOf} from "./server/commands.js";
import {ServerTrouble} from "./server/http.js";
import {StillUp, withServer} from "./server/server.js";
import {hasFailed, measureStart} from "./start.js";

export interface Session {
  slug: string;
  plan: Plan;
  place: Place;
  /** Where the revision that `--against` names lies. */
  oldPlace?: Place;
  journal: Journal;
  log: Log;
  signal?: AbortSignal;
  resume?: boolean;
  /** Whether `--resume` could take it up. A bisect has no such flag. */
  resumable: boolean;
}

/** This machine's GPUs are the server's only if we run it here. Which of them it takes is not known, unless there is one. */
async function deviceOf({plan: {serving}, signal}: Session): Promise<Device> {
  const local = !serving.stop && isLoopback(new URL(urlOf(serving, "1")).hostname);
  const gpus = local ? await listGpus(localHost(signal)) : [];
  const shared = (key: "name" | "arch" | "driver"): string | null =>
    [...new Set(gpus.map((gpu) => gpu[key]))].join(" and ") || null;
  const card = gpus[0] && gpus.length === 1 ? cardOf(gpus[0]) : null;
  if (serving.gpu && serving.gpu !== shared("name")) return {gpu: serving.gpu, arch: null, driver: null, card: null};
  return {gpu: shared("name"), arch: shared("arch"), driver: shared("driver"), card};
}

const LONGEST_ANSWER = 2000;

async function makeStart(session: Session, start: Start, device: Device, stopped: boolean): Promise<Finished> {
  const {plan, journal, log, signal} = session;
  const place = (start.against && session.oldPlace) || session.place;
  const {serving, profile} = plan;
  const began = Date.now();
  const scratch = await mkdtemp(join(tmpdir(), "workbook-profile-"));
  try {
    const setting = await settingOf(serving, start.variant, place, resolve(place.cwd, profile.dir ?? scratch));
    const apiKey = apiKeyOf(serving, serving.variants[start.variant] ?? {});
    const onWait = (seconds: number, limit: number): void =>
      log.progress("seconds of waiting for /health", seconds, limit);
    const {checks, notes, model, ...found} = await withServer(
      {serving, setting, apiKey, signal, stopped, onWait},
      (endpoint) => {
        log.say(`  ready after ${describeSeconds((Date.now() - began) / 1000)}`);
        return measureStart(endpoint, {plan, start, setting, traceDir: journal.traceDir(start), log});
      }
    );
    const scrub = scrubber(serving);
    return {
      ...{...start, ...found, device, seconds: (Date.now() - began) / 1000, model: model && scrub(model)},
      checks: checks.map((check) => ({...check, answer: check.answer && scrub(check.answer).slice(0, LONGEST_ANSWER)})),
      notes: notes.map(({topic, text}) => ({topic, text: scrub(text)}))
    };
  } finally {
    await rm(scratch, {recursive: true, force: true});
  }
}

/** Figures are said only once all of the start's checks have passed. */
function describeStart({checks, loads, traces}: Finished): string {
  const failed = checks.find(({passed}) => !passed);
  if (failed) return `failed its check, and is not started again: ${describeMiss({error: 1, tolerance: 0, ...failed})}`;
  const rates = loads.flatMap(({counters}) => counters.filter(({metric}) => metric === THROUGHPUT));
  const speed = rates.length > 0 ? `, at ${listOf(rates.map(({value}) => formatNumber(value)))} tokens/s` : "";
  return `done${speed}${traces.length > 0 ? `, with ${formatCount(traces.length, "trace")}` : ""}`;
}

/** What an earlier capture left, where it is asked for. */
async function resumed(
  {slug, plan, journal, log, resume, resumable}: Session,
  device: Device
): Promise<Map<Start, Finished>> {
  const kept = new Map<Start, Finished>();
  for (const start of plan.starts) {
    const finished = await journal.read(start, resume);
    if (finished && finished.device.gpu === device.gpu) kept.set(start, finished);
  }
  if (resume) {
    const unused = (await journal.count()) - kept.size;
    const others = unused > 0 ? ` It leaves out ${formatCount(unused, "start")} made with other settings.` : "";
    log.say(`${slug}: resuming with ${formatCount(kept.size, "finished start")}.${others}`);
  } else if (resumable && kept.size > 0) {
    log.warn(
      `${slug}: an earlier capture left ${formatCount(kept.size, "finished start")}. To keep that work, press Ctrl-C before this first start ends, and add --resume.`
    );
  }
  return resume ? kept : new Map();
}

/**
 * Gives the finished starts, in the plan's order. A variant that fails its check is not started again. Nor is one whose
 * server dies or hangs: the others go on, and this then throws, so that `--resume` can make up what is missing.
 */
export async function makeStarts(session: Session): Promise<Finished[]> {
  const {slug, plan, journal, log, signal, resume, resumable} = session;
  const device = await deviceOf(session);
  const done = await resumed(session, device);
  const [made, broken, hide] = [[] as Finished[], new Set<string>(), keyHider(plan.serving)];
  const isOut = (side: string): boolean =>
    broken.has(side) || [...done.values()].some((each) => sideOf(each) === side && hasFailed(each));
  const left = (): Start[] => plan.starts.filter((start) => !done.has(start) && !isOut(sideOf(start)));
  const pace = (): number | undefined =>
    mean(
      made.filter((each) => !hasFailed(each)),
      ({seconds}) => seconds
    );
  const wayOn = (): string =>
    resumable && done.size > 0
      ? `\nNo run was stored, but ${formatCount(done.size, "finished start")} can be kept. To go on, add --resume, as in: workbook capture ${slug} --resume`
      : "\nNo run was stored.";

  if (left().length > 0) log.say(`${slug}: ${describePlan(plan, left(), await journal.readPace())}`);
  for (let [start] = left(), stopped = false; start; [start] = left(), stopped = true) {
    const [variant, {replicate}] = [sideOf(start), start];
    const remaining = pace() ? `; about ${describeSeconds(Number(pace()) * left().length)} to go` : "";
    log.say(`${slug}: start ${plan.starts.indexOf(start) + 1} of ${plan.starts.length}, ${variant}${remaining}`);
    try {
      const finished = await makeStart(session, start, device, stopped);
      if (!resume && made.length === 0) await journal.keepOnly(start);
      await journal.write(finished);
      done.set(start, finished);
      made.push(finished);
      log.say(`  ${describeStart(finished)}`);
      if (!hasFailed(finished)) await journal.writePace(Number(pace()));
    } catch (error) {
      if (signal?.aborted)
        throw new HostFailure(
          `Interrupted. ${error instanceof StillUp ? error.message : "The server was stopped."}${wayOn()}`
        );
      if (!(error instanceof FailureError)) throw error;
      if (!(error instanceof ServerTrouble)) throw new FailureError(`${slug}: ${hide(error.message)}${wayOn()}`);
      log.warn(`${slug}: in start ${replicate + 1} of ${variant}, the server ${hide(error.message)}`);
      broken.add(variant);
    }
  }
  if (broken.size > 0)
    throw new FailureError(`${slug}: the server failed with ${[...broken].join(", ")}; its log is above.${wayOn()}`);
  return plan.starts.flatMap((start) => done.get(start) ?? []);
}
