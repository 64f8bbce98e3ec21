// A team's workbook whose one finding, `knob`, starts the mock server.

import {readFileSync, writeFileSync} from "node:fs";
import {join} from "node:path";
import {captureAnew} from "../../loaders/capture/fresh.js";
import {localHost} from "../../loaders/capture/hosts/local-host.js";
import {checkedDefinition} from "../../loaders/definition.js";
import {listRuns} from "../../loaders/store/read.js";
import {silentLog} from "./command.js";
import {PACKAGE_DIR, placesIn, testFolder} from "./folders.js";

export const MOCK = [process.execPath, join(PACKAGE_DIR, "test/support/mock-server.mjs")];

/** `variants` gives each one's variables. The rest overrides `experiment.serving`. */
export function servingWorkbook(variants = {a: {}}, {replicates = 1, ...overrides} = {}) {
  const home = testFolder();
  const MOCK_LOG = join(home, "mock.log");
  writeFileSync(MOCK_LOG, "");
  const serving = {
    start: MOCK,
    variants: Object.fromEntries(Object.entries(variants).map(([name, env]) => [name, {env}])),
    ...{concurrency: [4], request: {inputTokens: 20, outputTokens: 8, perClient: 2}, readyTimeoutS: 60},
    ...{gate: [{prompt: "The capital of France is", expect: "Paris"}], profile: false, ...overrides}
  };
  serving.start = ["env", `MOCK_LOG=${MOCK_LOG}`, ...serving.start];
  const definition = {slug: "knob", title: "Knob", order: 0, experiment: {replicates, serving}, claims: []};
  const places = placesIn(home);
  const log = silentLog();
  const finding = () => checkedDefinition("knob.ts", definition);
  const context = (signal) => ({places, host: localHost(signal, join(home, "cache")), log, signal});
  return {
    ...{home, places, serving, log, finding, context, MOCK_LOG},
    capture: async (options = {}, signal) => (await captureAnew(context(signal), [finding()], options))[0],
    stored: () => listRuns(places.dataDir, log),
    said: () => log.lines.join("\n"),
    seen: (event) =>
      readFileSync(MOCK_LOG, "utf8")
        .split("\n")
        .flatMap((line) => (line.includes(`"event":"${event}"`) ? JSON.parse(line) : []))
  };
}

export const valuesOf = (run, metric, variant) =>
  run.measurements
    .filter((row) => row.metric === metric && (!variant || row.variant === variant))
    .map(({value}) => value);
