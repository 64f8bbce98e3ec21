import {existsSync, mkdirSync, readFileSync, writeFileSync} from "node:fs";
import {join} from "node:path";
import {expect, test, vi} from "vitest";
import {loadFindings} from "../../../loaders/findings.js";
import {writeAbFinding} from "../../../loaders/scaffold/ab.js";
import {writeFinding} from "../../../loaders/scaffold/finding.js";
import {draftServing} from "../../../loaders/scaffold/serving.js";
import {judgeAll} from "../../../src/core/claims/claims.js";
import {isRunning, silentLog, startWorkbook} from "../../support/command.js";
import {newWorkbook} from "../../support/new-workbook.js";
import {servingRun} from "../../support/serving-runs.js";
import {MOCK} from "../../support/serving-workbook.js";

test("one line writes the finding, survives kill -9, resumes, and prints the comparison", async () => {
  const {home} = await newWorkbook();
  const [cwd, MOCK_LOG] = [join(home, "scripts"), join(home, "mock.log")];
  mkdirSync(cwd);
  writeFileSync(join(cwd, "launch.sh"), `#!/bin/sh\n'${MOCK.join("' '")}' --port $PORT\n`, {mode: 0o755});
  writeFileSync(join(cwd, "check.sh"), '#!/bin/sh\ntest -n "$WORKBOOK_URL"\n', {mode: 0o755});
  const line = `ab faster --serve ./launch.sh --env PER_CHUNK=1,8 --concurrency 2,4 --gate ./check.sh
    --replicates 2 --input-tokens 9 --output-tokens 16 --per-client 1`.split(/\s+/);
  const starts = () =>
    (readFileSync(MOCK_LOG, "utf8").match(/^.*"event":"start".*$/gm) ?? []).map((text) => JSON.parse(text));

  const killed = startWorkbook(line, {MOCK_LOG, FAULT: "loads", FAULT_AT: "3"}, {cwd});
  await vi.waitFor(() => expect(starts()).toHaveLength(3), {timeout: 120_000});
  killed.child.kill("SIGKILL");
  await vi.waitFor(() => expect(isRunning(starts()[2].pid)).toBe(false), {timeout: 60_000});

  const {status, stdout, stderr} = await startWorkbook([...line, "--resume", "--json"], {MOCK_LOG}, {cwd}).done;
  expect([status, starts().length], stderr).toEqual([0, 5]);
  const {baseline, results, failures} = JSON.parse(stdout);
  expect([baseline, failures]).toEqual(["PER_CHUNK=1", []]);
  expect(results.map(({variant, max_concurrency, speedup}) => [variant, max_concurrency, speedup !== null])).toEqual(
    [2, 4].flatMap((n) => [
      ["PER_CHUNK=1", n, false],
      ["PER_CHUNK=8", n, true]
    ])
  );
});

const FLAGS = {
  ...{serve: "sh", env: {A: ["1", "it's {{slug}} `$x`"], B: ["x", "y"], C: ["same"]}, concurrency: [4], replicates: 3},
  ...{inputTokens: 9, outputTokens: 9, perClient: 1, readyTimeout: 9}
};

test("several variables give every combination, and their text stays text", async () => {
  const {places} = await newWorkbook();
  await writeAbFinding(places, "mix", FLAGS, silentLog());
  const [{experiment, claims}] = await loadFindings(places);
  expect(Object.keys(experiment.serving.variants)).toHaveLength(4);
  expect(experiment.serving.variants["A=it's {{slug}} `$x` B=y"].env).toEqual({A: FLAGS.env.A[1], B: "y", C: "same"});
  expect(new Set(claims.map(({id}) => id)).size).toBe(3);
  await expect(writeAbFinding(places, "mix", {...FLAGS, perClient: 2}, silentLog())).rejects.toThrow(
    /with other settings/
  );
});

test("values that differ only in a sign or in case get claims of their own", async () => {
  const {places} = await newWorkbook();
  await writeAbFinding(places, "mix", {...FLAGS, env: {X: ["0", "1", "-1", "a", "A"]}}, silentLog());
  const [{claims}] = await loadFindings(places);
  expect(claims.map(({id}) => id)).toEqual(["x-1-is-faster", "x-1-is-faster-2", "x-a-is-faster", "x-a-is-faster-4"]);
});

test.each([
  [{serve: "./missing.sh"}, /there is no file/],
  [{env: {A: ["1"]}}, /nothing to compare/],
  [{env: {A: ["1", "2"], HF_TOKEN: ["hf_secret"]}}, /A key would be written/],
  [{url: "localhost:30000"}, /--url: it must be an http or https URL/],
  [{concurrency: [4, 4]}, /--concurrency: a value is listed twice/]
])("%j is refused, and nothing is written", async (flags, message) => {
  const {places} = await newWorkbook();
  await expect(writeAbFinding(places, "mix", {...FLAGS, ...flags}, silentLog())).rejects.toThrow(message);
  expect(existsSync(join(places.siteRoot, "findings/mix.ts"))).toBe(false);
});

test("the scaffold is a valid finding, whose conclusion follows the run", async () => {
  const {places} = await newWorkbook();
  await writeFinding(places, "knob", await draftServing(places, "knob"));
  const [{claims, conclusion}] = await loadFindings(places);
  const said = (gain) => conclusion(judgeAll(claims, [], servingRun({"ctas-256": 1, "ctas-512": gain})));
  expect(said(1.1)).toBe("ctas-512 gives 1.10× the throughput of ctas-256, so it is faster at every concurrency.");
  expect(said(0.9)).toMatch(/is not faster/);
  expect(said(undefined)).toMatch(/no throughput of ctas-512/);
});
