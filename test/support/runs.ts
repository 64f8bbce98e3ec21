import {assembleRun, emptyEvidence} from "../../loaders/store/write.js";
import {encodeParams} from "../../src/core/runs/params.js";
import {EVIDENCE_TABLES} from "../../src/core/runs/run.js";

/**
 * A made-up run. Each cell is `{variant, params, samples}`, with any other column of `measurements`. Samples that are
 * lists stand for one process each.
 */
export function runOf(cells = [], details = {}, evidence = {}) {
  const experiment = details.experiment ?? "toy";
  const measurements = cells.flatMap(({samples, params = {}, ...cell}) =>
    samples
      .flatMap((own, replicate) => (Array.isArray(own) ? own.map((value) => ({replicate, value})) : {value: own}))
      .map((reading, sample) => ({
        ...{experiment, name: "kernel", variant: "only", metric: "duration", unit: "ns"},
        ...{...cell, params: encodeParams(params), sample, ...reading}
      }))
  );
  return assembleRun(
    {
      ...{kind: "measured", label: "Made up", created_at: "2026-01-01T00:00:00.000Z", gpu: "Test GPU", arch: "sm_90"},
      ...{experiment, scope: "full", commit: "", against: null, source_hash: "", compiler: "", flags: ""},
      ...{driver: null, sms: null, l2_bytes: null, method: null, ...details}
    },
    {...emptyEvidence(), measurements, ...evidence}
  );
}

export function withId(run, run_id) {
  const tables = EVIDENCE_TABLES.map((name) => [name, run[name].map((row) => ({...row, run_id}))]);
  return {...Object.fromEntries(tables), info: {...run.info, run_id}};
}
