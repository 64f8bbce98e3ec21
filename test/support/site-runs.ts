// Made-up runs for the browser tests. All are dated before any real one, so a real run stays each page's default.

import {DECODE_RUNS} from "./decode-runs.js";
import {IMPORTED_RUNS} from "./import-runs.js";
import {PEER_RUNS} from "./peers-run.js";
import {runOf, withId} from "./runs.js";
import {servingRun} from "./serving-runs.js";

export const HOSTILE = `=1+1 <img src=x onerror="window.hacked=1"> 'a' "b" | \${c}`;

/** A run of vectorized-loads in which the vector kernel is `gain` times as fast as the scalar one, give or take 0.2%. */
export function widthRun(id, gain, details = {}) {
  const cells = [4096, 16384, 65536].flatMap((context) =>
    [16, 64].flatMap((nsplit) =>
      Object.entries({scalar: 1, vector: 1 / gain}).map(([variant, share], v) => ({
        ...{variant, name: `split_kv_${variant}`, params: {context, nsplit}},
        samples: Array.from({length: 21}, (_, round) => 30 * context * share * (1 + v * 0.002 * ((round % 3) - 1)))
      }))
    )
  );
  return withId(runOf(cells, {experiment: "vectorized-loads", commit: "abc1234def", ...details}), id);
}

/** A stored run as it might have come out otherwise, by the name of what differs. */
export function variationsOf(run) {
  const {measurements, checks, rounds, resources, instructions, sources} = run;
  const first =
    measurements.find(({metric}) => metric === "duration") ?? checks.find(({variant}) => variant !== "naive");
  const notOfFirst = ({variant}) => variant !== first?.variant;
  const variations = {
    quick: [
      {scope: "quick"},
      {
        measurements: measurements.filter(
          ({metric, sample, params}) => metric === "duration" && sample < 3 && params === first.params
        ),
        checks: checks.slice(0, 3)
      }
    ],
    filtered: [
      {scope: "filtered"},
      {
        measurements: measurements.filter((row) => !notOfFirst(row)),
        checks: checks.filter((row) => !notOfFirst(row)),
        rounds
      }
    ],
    compiled: [{kind: "compiled", gpu: null, arch: null, sms: null, l2_bytes: null, driver: null, method: null}, {}],
    troubled: [
      {gpu: HOSTILE, label: HOSTILE},
      {
        measurements: measurements.filter((row) => notOfFirst(row) && row.unit === "ns"),
        checks: checks.map((check) => (notOfFirst(check) ? check : {...check, error: null, passed: false})),
        rounds: rounds.map((round) => ({...round, disturbed: round.sample === 0})),
        notes: [{topic: "counters", text: HOSTILE}],
        sources: sources.map((source) => ({...source, text: HOSTILE}))
      }
    ]
  };
  return Object.entries(variations).map(([name, [details, evidence]], i) => {
    const {run_id, tables, ...info} = {...run.info, ...details, created_at: `2001-01-0${i + 1}T00:00:00.000Z`};
    return withId(runOf([], info, {resources, instructions, sources, ...evidence}), `${run.info.experiment}-${name}`);
  });
}

const onDay = (day, details) => ({created_at: `2002-01-0${day}T00:00:00.000Z`, ...details});
const tenRounds = (value) => Array.from({length: 10}, () => value);

export const MADE_UP_RUNS = [
  ...IMPORTED_RUNS,
  ...Object.entries({...DECODE_RUNS, ...PEER_RUNS}).map(([id, run]) => withId(run, id)),
  withId(servingRun({"ctas-256": 1, "ctas-512": 1.1, "ctas-1024": undefined}, onDay(6), HOSTILE), "serving"),
  widthRun("gain-1", 1.5, onDay(1)),
  widthRun("gain-2", 1.15, onDay(2)),
  widthRun("gain-3", 1.15, onDay(3, {gpu: "Other GPU"})),
  widthRun("gain-4", 2, onDay(4, {label: "Wider still"})),
  withId(
    runOf(
      [
        {name: HOSTILE, variant: HOSTILE, samples: tenRounds(900)},
        {name: HOSTILE, variant: HOSTILE, samples: tenRounds(1000), metric: "against_duration"}
      ],
      onDay(5, {label: HOSTILE, scope: "filtered", against: "0123456789abcdef"})
    ),
    "against"
  )
];
