import {readFileSync} from "node:fs";
import {join} from "node:path";
import {afterEach, expect, test, vi} from "vitest";
import {captureAnew, refresh} from "../../../loaders/capture/fresh.js";
import {select, taskOf} from "../../../loaders/capture/plan.js";
import {checkFinding} from "../../../loaders/check/judge.js";
import {timesOf} from "../../../loaders/cli/measure/times.js";
import {compare} from "../../../src/core/compare/comparison.js";
import {cellsOf, speedup} from "../../../src/core/runs/cells.js";
import {speedupsOf, timingsOf} from "../../../src/core/sql/derived.js";
import {contextOf, IDLE_GPU, toyWorkbook} from "../../support/toy-workbook.js";

afterEach(() => vi.unstubAllEnvs());

// A time is 100 × BLOCK_H ns, and a score is TOY_SCORE. With TOY_ALL it ignores its plan.
const BENCH = `
const fs = require("node:fs");
const {BLOCK_H = "1", TOY_SCORE = "1", TOY_ALL, TOY_LOG, WORKBOOK_PLAN} = process.env;
const {steps, method} = JSON.parse(fs.readFileSync(WORKBOOK_PLAN));
const emit = (record) => console.log(JSON.stringify(record));
fs.appendFileSync(TOY_LOG, BLOCK_H + ":" + steps.map(({action, jobs}) => action + " " + jobs.map((job) => job.variant)) + "\\n");
emit({type: "device", gpu: "Test GPU", arch: "", sms: 0, l2_bytes: 0});
for (const [index, {action, shape, jobs}] of steps.entries()) {
  emit({type: "step", index});
  for (const {variant, settings} of TOY_ALL ? JSON.parse(TOY_ALL) : jobs) {
    const cell = {name: variant, variant, params: {...shape, ...settings}};
    emit({type: "check", ...cell, stage: "sweep", case_name: "", reference: "", sample: 0, planted: false, error: 0, tolerance: 1, passed: true});
    if (action !== "time") continue;
    const rounds = (value) => Array(method.rounds).fill(value);
    emit({type: "measurement", ...cell, metric: "duration", samples: rounds(100 * BLOCK_H)});
    emit({type: "measurement", ...cell, metric: "recall", unit: "%", better: "higher", samples: rounds(+TOY_SCORE)});
    emit({type: "measurement", ...cell, metric: "p99_ttft", samples: rounds(5)});
  }
}
emit({type: "measurement", name: "read", variant: "ceiling", params: {}, metric: "read_bandwidth", samples: [1]});`;

const params = {tokens: 8, layout: `pa"ged`, causal: true};
const WIDTHS = [
  {variant: "wide", env: {BLOCK_H: "32"}},
  {variant: "narrow", env: {BLOCK_H: "16"}}
];

function setUp(jobs, more = {}) {
  const toy = toyWorkbook({FAKE_GPUS: IDLE_GPU});
  const log = join(toy.home, "processes");
  toy.write("kernels/own/bench.cjs", BENCH);
  const experiment = {
    ...{sources: ["own/bench.cjs"], excerpts: [], command: {run: ["node", "kernels/own/bench.cjs"]}},
    ...{gate: [], sweep: [{params, jobs}], replicates: 2, ...more}
  };
  const finding = {slug: "own", title: "Own", order: 3, experiment, claims: [], conclusion: () => ""};
  toy.write("src/findings/own.ts", "");
  const context = contextOf(toy, {TOY_LOG: log});
  const progress = vi.spyOn(context.log, "progress");
  return {
    tasks: () => progress.mock.calls.map(([task]) => task).filter((task) => task.includes("timing")),
    capture: async (selection = {}) => (await captureAnew(context, [finding], selection))[0],
    build: () => refresh(context, [finding]),
    isStale: async ({info}) => (await checkFinding(toy.places, finding, [info], context.log)).standings[0].stale,
    processes: () => readFileSync(log, "utf8").trim().split("\n")
  };
}

test("jobs whose env differs get processes of their own, in alternating order, and their rounds still pair", async () => {
  const {capture, processes} = setUp(WIDTHS, {gate: [{name: "tiny", params: {tokens: 1}, jobs: WIDTHS}]});
  const run = await capture();
  expect(processes()).toEqual([
    "32:check wide,time wide",
    "16:check narrow,time narrow",
    "16:time narrow",
    "32:time wide"
  ]);
  expect(speedup(run, {of: {variant: "narrow", where: params}, over: {variant: "wide"}})).toEqual({
    estimate: 2,
    low: 2,
    high: 2
  });
  expect(cellsOf(run, "read_bandwidth").map(({rounds}) => rounds.size)).toEqual([2]);
  expect(timingsOf(run)[0]).toMatchObject(params);
  expect(JSON.parse(run.info.environment)).toEqual({"BLOCK_H of wide": "32", "BLOCK_H of narrow": "16"});
});

test("progress names the variant whose turn it is, and none where they share a process", async () => {
  const tasksOf = async (jobs) => {
    const {capture, tasks} = setUp(jobs, {replicates: 1});
    await capture();
    return tasks();
  };
  expect(await tasksOf(WIDTHS)).toEqual(["wide: checking and timing", "narrow: checking and timing"]);
  expect(await tasksOf([{variant: "one"}, {variant: "other"}])).toEqual(["checking and timing"]);
});

test("a step without jobs, as the CUDA harness's ceilings are, does not hide whose turn it is", () => {
  const [second, steps] = [{index: 1, count: 3}, [{jobs: [WIDTHS[0]]}, {action: "ceilings"}]];
  expect(taskOf("timing", second, steps)).toBe("wide: timing (process 2 of 3)");
  expect(taskOf("timing", second)).toBe("timing (process 2 of 3)");
});

test("a command that ignores its plan gives each variant only the times from its own env", async () => {
  vi.stubEnv("TOY_ALL", JSON.stringify(WIDTHS));
  const run = await setUp(WIDTHS).capture();
  const times = cellsOf(run, "duration").map(({variant, rounds}) => [variant, ...new Set(rounds.values())]);
  expect(times).toEqual([
    ["wide", 3200],
    ["narrow", 1600]
  ]);
});

test("one variant under two envs has the variable as a parameter, which a selection can name", async () => {
  const {capture} = setUp(
    WIDTHS.map(({env}) => ({variant: "triton", env: {...env, SAME: "1"}})),
    {replicates: 1}
  );
  const cells = async (selection) =>
    cellsOf(await capture(selection), "duration").map((cell) => [cell.params, cell.rounds.get(0)]);
  const [wide, narrow] = [32, 16].map((width) => [{...params, BLOCK_H: `${width}`}, 100 * width]);
  expect(await cells()).toEqual([wide, narrow]);
  expect(await cells({where: {BLOCK_H: ["16"], causal: ["true"], layout: [params.layout]}})).toEqual([narrow]);
});

test("a recorded variable makes a run stale and shows in a comparison, as does a metric's own direction", async () => {
  const {build} = setUp([{variant: "only"}], {recordEnv: ["TOY_S*", "TOY_API_KEY"]});
  vi.stubEnv("TOY_API_KEY", "sk-made-up");
  vi.stubEnv("TOY_SERVER", "https://someone:made-up@example.test/home/someone/x");
  vi.stubEnv("TOY_SCORE", "90");
  const [before] = await build();
  vi.stubEnv("TOY_OTHER", "1");
  expect(await build()).toEqual([]);
  vi.stubEnv("TOY_SCORE", "80");
  const [after] = await build();
  expect(after.info.environment).not.toMatch(/made-up|someone/);
  const {setup, changes} = compare(before, after, []);
  expect(setup).toEqual([{what: "Environment: TOY_SCORE", a: "90", b: "80"}]);
  expect(changes.find(({metric}) => metric === "recall")).toMatchObject({unit: "%", verdict: "worse"});
  expect(changes.find(({metric}) => metric === "p99_ttft")).toMatchObject({unit: "ns", verdict: "same"});
});

test("check calls a run stale in a shell whose recorded variables differ, and not in one that sets none", async () => {
  const {capture, isStale} = setUp(WIDTHS, {recordEnv: ["TOY_S*"], replicates: 1});
  vi.stubEnv("TOY_SCORE", "90");
  const run = await capture();
  const seen = [];
  for (const value of ["90", "80", undefined]) {
    vi.stubEnv("TOY_SCORE", value);
    seen.push(await isStale(run));
  }
  expect(seen).toEqual([false, true, false]);
});

test("--quick takes the shapes that are marked, or else the first", () => {
  const quickOf = (...marks) => {
    const sweep = marks.map((quick, tokens) => ({params: {tokens}, quick, jobs: WIDTHS}));
    return select("own", {gate: [], sweep}, {quick: true}).sweep.map(({params}) => params.tokens);
  };
  expect([quickOf(undefined, undefined), quickOf(undefined, true, true)]).toEqual([[0], [1, 2]]);
});

test("no secret or home folder reaches a run as a parameter or in the command, and a switch is no secret", async () => {
  const envs = ["0", "1"].map((n) => ({TWO_PASS: n, DIR: `/home/someone/${n}`, API_KEY: `made-up-${n}`}));
  const command = {run: ["node", "kernels/own/bench.cjs", "/home/someone/model"]};
  const jobs = envs.map((env) => ({variant: "only", env}));
  const run = await setUp(jobs, {command, replicates: 1}).capture();
  expect(JSON.stringify(run)).not.toMatch(/made-up|someone/);
  expect(cellsOf(run, "duration").map((cell) => cell.params)).toMatchObject([
    {TWO_PASS: "0", DIR: "~/0"},
    {TWO_PASS: "1", DIR: "~/1"}
  ]);
  const alike = setUp(envs.map(({API_KEY}) => ({variant: "only", env: {API_KEY}})));
  await expect(alike.capture()).rejects.toThrow("differ only in what a run does not store of API_KEY");
});

test("--scratch shows a command's time, or its own metric where it gives no time", async () => {
  const run = await setUp([{variant: "only"}], {replicates: 1}).capture({scratch: true});
  const untimed = {...run, measurements: run.measurements.filter(({metric}) => metric !== "duration")};
  expect([timesOf(run), timesOf(untimed)]).toMatchObject([[{unit: "ns", estimate: 100}], [{unit: "%", estimate: 1}]]);
});

test("jobs that differ in a setting or a variable have speed-ups within a shape, though the command logs no rounds", async () => {
  const jobs = [
    {variant: "triton", env: {BLOCK_H: "32"}},
    {variant: "triton", env: {BLOCK_H: "16"}},
    {variant: "other", settings: {fused: true}}
  ];
  const sweep = [1, 2].map((tokens) => ({params: {tokens}, jobs}));
  const pairs = speedupsOf(await setUp(jobs, {sweep, replicates: 1}).capture());
  const overWide = pairs.filter((pair) => JSON.parse(pair.baseline_params).BLOCK_H === "32" && pair.tokens === 2);
  expect(pairs).toHaveLength(2 * 3 * 2);
  expect(overWide.map(({variant, estimate}) => [variant, Math.round(estimate)]).sort()).toEqual([
    ["other", 32],
    ["triton", 2]
  ]);
});
