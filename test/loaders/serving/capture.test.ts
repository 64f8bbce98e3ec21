import {readdirSync, writeFileSync} from "node:fs";
import {join} from "node:path";
import {max} from "d3-array";
import {afterEach, expect, test, vi} from "vitest";
import {refresh} from "../../../loaders/capture/fresh.js";
import {failuresOf} from "../../../loaders/capture/report.js";
import {requireRun} from "../../../loaders/store/read.js";
import {InputError} from "../../../src/core/errors.js";
import {isRunning} from "../../support/command.js";
import {servingWorkbook, valuesOf} from "../../support/serving-workbook.js";

afterEach(() => vi.unstubAllEnvs());

test("variants start in turn, hold the concurrency, and store one row a start, counted by usage", async () => {
  const {capture, seen, said, serving} = servingWorkbook(
    {a: {}, b: {PER_CHUNK: "4"}},
    {replicates: 2, concurrency: [2, 4]}
  );
  serving.variants.b.args = ["--port", "{port}"];
  const run = await capture();

  const starts = seen("start");
  expect(starts.map(({variant}) => variant).join("")).toBe("abba");
  expect(starts.map(({args}) => args.join(" ").replace(/\d+/, "N"))).toEqual(["", "--port N", "--port N", ""]);
  expect(starts.filter(({pid}) => isRunning(pid))).toEqual([]);
  expect(said()).toMatch(
    /^knob: 4 starts at concurrency 2 and 4\. That will take about .*start 4 of 4, a; about \d+ s to go/s
  );

  const rates = run.measurements.filter(({metric}) => metric === "output_tokens_per_s");
  expect(rates.map(({variant, params, replicate}) => `${variant} ${params} ${replicate}`).sort()).toEqual(
    ["a", "b"].flatMap((name) => [2, 4].flatMap((n) => [0, 1].map((i) => `${name} {"max_concurrency":${n}} ${i}`)))
  );
  expect(valuesOf(run, "output_tokens", "b")).toEqual([32, 64, 32, 64]);
  expect(new Set(valuesOf(run, "failed"))).toEqual(new Set([0]));
  expect(max(seen("load"), ({active}) => active)).toBeLessThanOrEqual(5); // four clients and the check
  expect(max(seen("question"), ({active}) => active)).toBe(5);
  const prompts = seen("load").flatMap(({variant, prompt}) => (variant === "a" ? prompt.split(" ")[0] : []));
  expect(new Set(prompts).size).toBe(prompts.length);
  expect(JSON.parse(run.info.method)).toMatchObject({replicates: 2, model: "~/models/mock", per_client: 2});
  expect(JSON.parse(run.info.environment)).toEqual({"PER_CHUNK of b": "4", "arguments of b": "--port '{port}'"});
});

test("a variant that is wrong only under load is stored as failed, with its answer and no throughput", async () => {
  const broken = {FAULT: "corrupts", FAULT_AT: "3", CORRUPT_ABOVE: "3", CHUNK_MS: "5"};
  const {capture, seen, places} = servingWorkbook({good: {}, bad: broken}, {replicates: 3, concurrency: [1, 6]});
  const run = await requireRun(places.dataDir, (await capture()).info.run_id);
  expect(seen("start").map(({variant}) => variant)).toEqual(["good", "bad", "bad", "good", "good"]);
  expect(new Set(run.measurements.map(({variant}) => variant))).toEqual(new Set(["good"]));
  expect(run.checks.filter(({passed}) => !passed)).toMatchObject([
    {variant: "bad", stage: "load", params: '{"max_concurrency":6}', replicate: 1, expected: "Paris", answer: " !!!!"}
  ]);
  expect(failuresOf(run)).toEqual([
    'bad failed its check at "The capital of France is" max_concurrency=6: it answered " !!!!", which lacks "Paris"'
  ]);
});

test("a script is the gate: it gets the URL, runs under the load, and what it says is kept", async () => {
  const script = `const body = JSON.stringify({prompt: "2+2", stream_options: {}});
    const text = await (await fetch(process.env.WORKBOOK_URL + "/v1/completions", {method: "POST", body})).text();
    if (!text.includes("Paris")) { console.log("3 of 60 conversations were corrupted"); process.exit(1); }`;
  const gate = [{run: [process.execPath, "check.mjs"]}];
  const {capture, home} = servingWorkbook({bad: {FAULT: "corrupts", CORRUPT_ABOVE: "1", CHUNK_MS: "10"}}, {gate});
  writeFileSync(join(home, "check.mjs"), script);
  const {checks, measurements} = await capture();
  expect(checks.map(({stage, passed}) => [stage, passed])).toEqual([
    ["gate", true],
    ["load", false]
  ]);
  expect(checks[1].answer).toContain("3 of 60 conversations were corrupted");
  expect(measurements).toEqual([]);
});

test("failed and empty replies add no tokens, and a load with no other fails its variant", async () => {
  const variants = {some: {SPOIL: "status", SPOIL_EVERY: "2"}, empty: {SPOIL: "empty", SPOIL_EVERY: "1"}};
  const run = await servingWorkbook(variants, {
    request: {inputTokens: 5, outputTokens: 8, perClient: 2, route: "chat"}
  }).capture();
  expect(["failed", "completed", "output_tokens"].flatMap((metric) => valuesOf(run, metric))).toEqual([4, 4, 32]);
  expect(run.notes[0].text).toMatch(/4 of 8 requests failed. The first: HTTP 500: out of memory/);
  expect(failuresOf(run)).toEqual([expect.stringMatching(/^empty failed .*8 of 8 requests failed.*was empty/)]);
});

test("the API key reaches the server, and neither it nor an inherited variable is stored", async () => {
  vi.stubEnv("OPENAI_API_KEY", "sk-very-secret");
  vi.stubEnv("NEEDS_KEY", "sk-very-secret");
  vi.stubEnv("BAD_ANSWER", "my key is sk-very-secret, in /home/someone/keys");
  const {capture, serving, said} = servingWorkbook({a: {HF_TOKEN: "hf_declared"}, b: {FAULT: "corrupts"}});
  serving.variants.a.args = ["--api-key", "on-the-line", "--max-tokens", "9"];
  const run = await capture();
  expect(valuesOf(run, "completed")).toEqual([8]);
  expect(run.checks.at(-1).answer).toBe("my key is (hidden), in ~/keys");
  expect(JSON.stringify(run) + said()).not.toMatch(/very-secret|hf_declared|on-the-line|NEEDS_KEY|someone/);
  expect(run.info.environment).toContain("--max-tokens 9");

  vi.stubEnv("OPENAI_API_KEY", "");
  await expect(capture()).rejects.toThrow(/refused the load's request \(HTTP 401.*apiKeyEnv/);
});

test("another client's result is stored as ours is, unless it got no text", async () => {
  const result = (texts) =>
    `{"output_throughput": 12{concurrency}, "completed": {requests}, "median_ttft_ms": 3, "generated_texts": ["${texts}"]}`;
  const write = `if [ {variant} = a ]; then echo '${result("x")}'; else echo '${result("")}'; fi > {result}`;
  const run = await servingWorkbook({a: {}, b: {}}, {client: {run: ["sh", "-c", write]}}).capture();
  expect(["output_tokens_per_s", "median_ttft", "completed"].flatMap((name) => valuesOf(run, name))).toEqual([
    124, 3e6, 8
  ]);
  expect(failuresOf(run)).toEqual([expect.stringMatching(/^b failed .*every answer is empty/)]);
});

test("profiles come after the timed loads, at their own concurrency, and become linked runs", async () => {
  const profile = {concurrency: [3], steps: 2};
  const {capture, seen, places} = servingWorkbook(
    {a: {PROFILER: "1"}, b: {NO_HEALTH: "1"}, c: {PROFILER: "crashes"}},
    {profile}
  );
  const run = await requireRun(places.dataDir, (await capture()).info.run_id);
  expect(run.profiles.map(({variant, params, run: {info}}) => [variant, params, info.parent_run, info.format])).toEqual(
    [0, 1].map(() => ["a", '{"max_concurrency":3}', run.info.run_id, "torch-trace"])
  );
  expect(run.notes.map(({text}) => text)).toEqual([
    "b at concurrency 3: the server has no /start_profile.",
    expect.stringMatching(/^c at concurrency 3: .*status 5/)
  ]);
  expect(valuesOf(run, "completed")).toEqual([8, 8, 8]);
  const loads = seen("load").filter(({variant}) => variant === "a");
  expect(loads.slice(0, 1 + 4 + 8 + 4).filter(({profiling}) => profiling)).toEqual([]);
});

test("a finding that only profiles starts each variant once, and needs no gate", async () => {
  const only = {replicates: 3, concurrency: [], gate: undefined, profile: {concurrency: [2], steps: 1}};
  const {capture, seen} = servingWorkbook({a: {PROFILER: "1"}}, only);
  const run = await capture();
  expect([seen("start").length, run.measurements.length, run.traces.length]).toEqual([1, 0, 2]);
});

test.each([
  [1, "Set experiment.replicates"],
  [3, "A full capture covers it"]
])("a quick look at a finding of %i starts says how to get an interval", async (replicates, cure) => {
  const {capture, said} = servingWorkbook(undefined, {replicates});
  await capture({quick: true, scratch: true});
  expect(said()).toContain(cure);
});

test("a build starts no server unless the finding opts in, and then only when it is stale", async () => {
  const {context, finding, serving, seen, places} = servingWorkbook();
  expect(await refresh(context(), [finding()])).toEqual([]);
  expect(seen("start")).toEqual([]);
  serving.captureOnBuild = true;
  expect(await refresh(context(), [finding()])).toHaveLength(1);
  expect(await refresh(context(), [finding()])).toEqual([]);
  expect([seen("start").length, readdirSync(join(places.dataDir, "runs")).length]).toEqual([1, 1]);
});

test.each([
  [{gate: []}, {}, /serving\.gate: no throughput is stored without a passed check/],
  [{concurency: [1]}, {}, /serving\.concurency: there is no such field/],
  [{gate: [{prompt: "a", expects: "b"}]}, {}, /gate\[0\]\.expects: there is no such field/],
  [{profile: {step: 3}}, {}, /profile\.step: there is no such field/],
  [{gate: [{run: ["./check.sh"]}]}, {}, /gate\[0\] names \.\/check\.sh, but there is no file/],
  [{}, {variants: ["c"]}, /no variant named c/],
  [{}, {where: {max_concurrency: [5]}}, /Nothing in knob fits/],
  [{}, {host: "gpu-box"}, /--host/]
])("%j with %j is refused before any start", async (overrides, options, message) => {
  const {capture, seen} = servingWorkbook(undefined, overrides);
  const error = await capture(options).catch((thrown) => thrown);
  expect([error instanceof InputError, error.message, seen("start")]).toEqual([
    true,
    expect.stringMatching(message),
    []
  ]);
});
