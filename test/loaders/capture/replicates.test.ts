import {readFileSync} from "node:fs";
import {join} from "node:path";
import {range} from "d3-array";
import {afterEach, expect, test, vi} from "vitest";
import {captureAnew} from "../../../loaders/capture/fresh.js";
import {inProcesses} from "../../../loaders/capture/replicates.js";
import {rowsOf} from "../../../loaders/capture/rows.js";
import {loadFindings} from "../../../loaders/findings.js";
import {cellOf, oneProcessCaveat} from "../../../src/core/runs/cells.js";
import {check, commandWorkbook, SOUND} from "../../support/command-workbook.js";
import {contextOf, IDLE_GPU, toyWorkbook} from "../../support/toy-workbook.js";

afterEach(() => vi.unstubAllEnvs());

const capture = async (toy, findings) => (await captureAnew(contextOf(toy), findings, {}))[0];

function captureCommand(lines, replicates, env = {}) {
  const toy = commandWorkbook(lines);
  const finding = {...toy.finding, experiment: {...toy.finding.experiment, replicates}};
  return capture({...toy, env: {...toy.env, ...env}}, [finding]).then((run) => ({run, home: toy.home}));
}

test("the harness shares 20 rounds among five processes, checks the gate once and reads each counter three times", async () => {
  const toy = toyWorkbook();
  const [first] = await loadFindings(toy.places, ["first"]);
  const run = await capture(toy, [{...first, experiment: {...first.experiment, replicates: undefined}}]);
  const rows = run.measurements.filter((row) => row.variant === "slow" && row.params === '{"size":1}');
  expect(rows.map(({sample, replicate}) => [sample, replicate])).toEqual(range(20).map((i) => [i, i >> 2]));
  expect(JSON.parse(run.info.method)).toMatchObject({rounds: 20, replicates: 5});
  const stages = run.checks.filter(({variant}) => variant === "slow").map(({stage}) => stage);
  expect(stages).toEqual(["gate", ...Array(10).fill("sweep")]);
  expect(cellOf(run, "dram_bytes", {name: "toy_fast", where: {size: 1}}).rounds.size).toBe(3);
  expect(oneProcessCaveat(run)).toBeUndefined();
});

test("a command runs once unless it asks for more, and the run says what that leaves out", async () => {
  const {run, home} = await captureCommand(['echo ran >>"$FAKE_LOG"', ...SOUND]);
  expect(readFileSync(join(home, "calls.log"), "utf8").match(/^ran/gm)).toHaveLength(1);
  expect(oneProcessCaveat(run)).toContain("spread between processes");
});

test("each of a command's processes gets its number and its share of the rounds, and the first the gate", async () => {
  const {run, home} = await captureCommand(['cp "$WORKBOOK_PLAN" "$WORKBOOK_ROOT/$WORKBOOK_REPLICATE"', ...SOUND], 3);
  const plans = range(3).map((index) => JSON.parse(readFileSync(join(home, "src", String(index)), "utf8")));
  expect(plans.map(({replicate, method, steps}) => [replicate, method.rounds, steps.length])).toEqual([
    [0, 7, 2],
    [1, 7, 1],
    [2, 7, 1]
  ]);
  // This command ignores the plan, and prints 20 rounds each time.
  expect(run.measurements.filter(({variant}) => variant === "fast").map(({sample}) => sample)).toEqual(range(60));
});

test("a variant that fails in the last process loses the times of the earlier ones", async () => {
  const late = `if [ $WORKBOOK_REPLICATE = 2 ]; then ${check("fast", {passed: false})}; fi`;
  const {run} = await captureCommand([...SOUND, late], 3);
  expect(new Set(run.measurements.map(({variant}) => variant))).toEqual(new Set(["slow"]));
  expect(run.checks.filter(({passed}) => !passed)).toMatchObject([{variant: "fast", replicate: 2}]);
});

test("a run tells cards apart, and holds no UUID", async () => {
  const on = async (uuid) => (await captureCommand(SOUND, 1, {FAKE_GPUS: IDLE_GPU.replace("GPU-aaaa", uuid)})).run;
  const [a, again, b] = [await on("GPU-aaaa"), await on("GPU-aaaa"), await on("GPU-bbbb")];
  expect(a.info.card).toBe(again.info.card);
  expect(a.info.card).not.toBe(b.info.card);
  expect(JSON.stringify(a)).not.toContain("GPU-aaaa");
});

test("a fact is stored once unless the processes differ, and equal times are all kept", async () => {
  const cell = {type: "measurement", name: "k", variant: "v", params: {}};
  const records = await inProcesses(3, [{params: {}, jobs: [{variant: "v"}]}], async (_, {index}) => [
    {...cell, metric: "duration", samples: [5]},
    {...cell, metric: "ctas", samples: [8]},
    {...cell, metric: "warps", samples: [index === 2 ? 8 : 4]}
  ]);
  const {measurements} = rowsOf("toy", records);
  const values = (metric) => measurements.filter((row) => row.metric === metric).map(({value}) => value);
  expect(["duration", "ctas", "warps"].map(values)).toEqual([[5, 5, 5], [8], [4, 4, 8]]);
});

test.each([0, 2.5, '"5"', "null"])("replicates: %s is refused, with the file's name", async (replicates) => {
  const {write, places} = toyWorkbook();
  write("src/findings/bad.ts", `export default {slug: "bad", experiment: {replicates: ${replicates}}};`);
  await expect(loadFindings(places, ["bad"])).rejects.toThrow(/bad.ts: experiment.replicates must be a whole number/);
});
