// From the finished starts to the rows of a run.

import {AGAINST} from "../../../src/core/compare/against.js";
import {InputError} from "../../../src/core/errors.js";
import {THROUGHPUT} from "../../../src/core/runs/metrics.js";
import {encodeParams} from "../../../src/core/runs/params.js";
import type {Serving} from "../../../src/core/serving/definition.js";
import type {ServingMethod} from "../../../src/core/serving/results.js";
import {type PreparedImport, prepareImport} from "../../import/import-file.js";
import type {Log} from "../../log.js";
import type {KnownRuns} from "../../store/read.js";
import {type Evidence, emptyEvidence} from "../../store/write.js";
import type {Captured} from "../capture.js";
import type {Finished} from "./journal.js";
import {type Plan, sideOf} from "./plan.js";
import {scrubber} from "./secrets.js";
import {shellWords} from "./server/commands.js";
import {hasFailed} from "./start.js";

/** The name that imported serving results have. */
const NAME = "serving";

const paramsAt = (concurrency: number | null): string =>
  encodeParams(concurrency === null ? {} : {max_concurrency: concurrency});

/** A variant that failed a check in any start has no figures from any. */
function trusted(finished: Finished[]): Finished[] {
  const wrong = new Set(finished.filter(hasFailed).map(sideOf));
  return finished.filter((start) => !wrong.has(sideOf(start)));
}

/** Of an old revision, a run keeps the throughput alone, or a note that it was wrong. */
export function servingRows(experiment: string, finished: Finished[]): Evidence {
  const measurements = trusted(finished).flatMap(({variant, replicate, loads, against}) =>
    loads.flatMap(({concurrency, counters}) =>
      counters
        .filter(({metric}) => !against || metric === THROUGHPUT)
        .map((counter) => ({
          ...{experiment, name: NAME, variant, params: paramsAt(concurrency), sample: replicate, replicate},
          ...counter,
          metric: against ? AGAINST + counter.metric : counter.metric
        }))
    )
  );
  const own = finished.filter(({against}) => !against);
  const checks = own.flatMap(({variant, replicate, checks}) =>
    checks.map(({concurrency, ...check}, sample) => ({
      ...{stage: concurrency === null ? "gate" : "load", variant, params: paramsAt(concurrency), sample, replicate},
      ...{planted: false, error: check.passed ? 0 : 1, tolerance: 0, ...check}
    }))
  );
  const wrongThen = finished.filter((start) => start.against && hasFailed(start));
  const notes = [
    ...trusted(own).flatMap(({notes}) => notes),
    ...wrongThen.map((start) => ({topic: sideOf(start), text: "It failed a check."}))
  ];
  return {...emptyEvidence(), measurements, checks, notes};
}

export function servingConditions({serving, replicates}: Plan, finished: Finished[]): Captured["conditions"] {
  const {client, request} = serving;
  const method: ServingMethod = {
    timer: typeof client === "string" ? client : client ? "a command of the finding's own" : "the built-in client",
    replicates,
    model: [...new Set(finished.flatMap(({model}) => model ?? []))].join(", ") || undefined,
    route: request.route ?? "completions",
    input_tokens: request.inputTokens,
    output_tokens: request.outputTokens,
    per_client: request.perClient
  };
  const {device} = finished[0] as Finished; // a plan has a start
  return {
    kind: "measured",
    ...device,
    compiler: "",
    flags: "",
    sms: null,
    l2_bytes: null,
    method: JSON.stringify(method)
  };
}

/** `runs.environment`: what `environmentOf` gives, and each variant's own variables and arguments. */
export function environmentOfServing(inherited: string | null, serving: Serving): string | null {
  const declared = Object.entries(serving.variants).flatMap(([variant, {env = {}, args = []}]) => [
    ...Object.entries(env).map(([name, value]) => [`${name} of ${variant}`, value]),
    ...(args.length > 0 ? [[`arguments of ${variant}`, shellWords(args)]] : [])
  ]);
  const scrub = scrubber(serving);
  const entries = [...Object.entries(JSON.parse(inherited ?? "{}")), ...declared].map(([key, value]) => [
    key,
    scrub(`${value}`)
  ]);
  return entries.length > 0 ? encodeParams(Object.fromEntries(entries)) : null;
}

/** Makes each trace a run, and adds its row of `traces`; or a note, where it cannot be read. */
export async function importTraces(slug: string, {serving}: Plan, finished: Finished[], rows: Evidence, log: Log) {
  const [prepared, taken]: [PreparedImport[], KnownRuns] = [[], new Map()];
  const all = trusted(finished).flatMap(({traces, ...start}) => traces.map((trace) => ({...start, ...trace})));
  for (const [i, {variant, device, concurrency, file}] of all.entries()) {
    log.progress("importing traces", i, all.length);
    try {
      const options = {label: `${slug} ${variant} ${concurrency}`, gpu: device.gpu ?? undefined, batch: concurrency};
      const trace = await prepareImport(file, options, taken);
      const {info} = trace.run;
      prepared.push(trace);
      taken.set(info.run_id, info);
      rows.traces.push({trace: info.run_id, variant, params: paramsAt(concurrency)});
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      const why = scrubber(serving)(error.message.replaceAll(file, "a trace"));
      rows.notes.push({topic: "profile", text: `${variant} at concurrency ${concurrency}: ${why}`});
    }
  }
  return prepared;
}
