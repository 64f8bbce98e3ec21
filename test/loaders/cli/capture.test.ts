import {readdirSync} from "node:fs";
import {join} from "node:path";
import {expect, test, vi} from "vitest";
import {isRunning, startWorkbook, workbook} from "../../support/command.js";
import {contentsOf, testFolder} from "../../support/folders.js";
import {fixturePath} from "../../support/imports.js";
import {teamRepo} from "../../support/team-repo.js";
import {toyWorkbook} from "../../support/toy-workbook.js";

/** Starts a capture of both findings, and waits until a child hangs: by default, the second one's harness. */
async function stuckCapture(fault = {FAKE_BENCH: "hang"}) {
  const toy = toyWorkbook();
  const command = startWorkbook(["capture"], {...toy.env, ...fault}, {detached: true});
  const stalled = () => toy.calls().find((call) => call.startsWith("stalled"));
  const harness = Number((await vi.waitUntil(stalled, {timeout: 60_000, interval: 100})).split(" ")[1]);
  return {...toy, ...command, harness, runs: join(toy.places.dataDir, "runs")};
}

test("Ctrl-C ends the harness, says so, and keeps the run that had finished", async () => {
  const {child, done, harness, runs, places} = await stuckCapture();
  child.kill("SIGINT");
  const {status, stderr} = await done;
  expect(status).toBe(1);
  expect(stderr).toMatch(/Interrupted\. Runs that had finished are stored.*\n$/);
  expect(() => process.kill(harness, 0)).toThrow("ESRCH");
  expect(readdirSync(runs)).toEqual([expect.stringContaining("-first-")]);
  expect(readdirSync(places.dataDir)).toEqual(["runs"]);
});

test.each([
  ["the command while it times", 1, {FAKE_BENCH: "hang"}, 1],
  ["its process group while it links", -1, {FAKE_STALL: "link"}, 0]
])("after kill -9 of %s, its child ends, and the next capture recovers at once", async (_, sign, fault, finished) => {
  const {child, done, harness, runs, places, env} = await stuckCapture(fault);
  process.kill(sign * child.pid, "SIGKILL");
  await done;
  await vi.waitUntil(() => !isRunning(harness), {timeout: 30_000});
  const before = finished ? contentsOf(runs) : {};
  const {status, stderr} = await workbook(["capture", "second", "--quick"], env);
  expect([status, stderr.includes("Waiting")]).toEqual([0, false]);
  expect(contentsOf(runs)).toMatchObject(before);
  expect(readdirSync(runs)).toHaveLength(finished + 1);
  expect([readdirSync(places.dataDir), readdirSync(join(env.WORKBOOK_CACHE, "scratch"))]).toEqual([["runs"], []]);
});

test("a capture waits for one that holds the only GPU, and an import and a query do not", async () => {
  const {child, done, runs, env} = await stuckCapture();
  const waiting = startWorkbook(["capture", "second", "--quick"], env);
  await vi.waitUntil(() => waiting.output.stderr.includes("Waiting for GPU 0"), {timeout: 60_000});
  const queried = await workbook(["query", "SELECT experiment FROM runs", "--json"], env);
  expect(JSON.parse(queried.stdout)).toEqual([{experiment: "first"}]);
  expect((await workbook(["import", fixturePath("ptxas.log")], env)).status).toBe(0);
  child.kill("SIGKILL");
  await done;
  expect((await waiting.done).status).toBe(0);
  expect(
    readdirSync(runs)
      .map((id) => id.split("-")[2])
      .sort()
  ).toEqual(["first", "imported", "second"]);
});

test("a failed check exits 1, and --json still prints one value", async () => {
  const {status, stdout, stderr} = await workbook(
    ["capture", "first", "--json"],
    toyWorkbook({FAKE_BENCH: "wrong-in-gate"}).env
  );
  expect(status).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject([{finding: "first", gpu: "Test GPU", scope: "full"}]);
  expect(stderr).toContain("A check failed in first");
});

test("--scratch prints a table of times", async () => {
  const {stdout} = await workbook(["capture", "first", "--scratch", "--where", "size=3"], toyWorkbook().env);
  expect(stdout).toMatch(/^fast +size=3 unroll=4 +3\.01 µs/m);
});

test("--scratch with --against prints the old time and the verdict beside the new", async () => {
  const {env, home} = toyWorkbook();
  teamRepo(home).commit("Old");
  const flags = ["capture", "first", "--scratch", "--where", "size=1", "--against", "HEAD"];
  expect((await workbook(flags, env)).stdout).toMatch(
    /^fast +size=1 unroll=4 +1\.01 µs .* 3\.01 µs +0\.335× +faster$/m
  );
  const [slow] = JSON.parse((await workbook([...flags, "--json"], env)).stdout);
  expect(slow).toMatchObject({variant: "slow", estimate: 2009.5, against: {old_ns: 3009.5, verdict: "faster"}});
});

test("check --strict passes in a new workbook, whatever the examples' runs have turned", async () => {
  const home = testFolder();
  await workbook(["init", home]);
  const {status} = await workbook(["check", "--strict"], {
    WORKBOOK_ROOT: join(home, "src"),
    WORKBOOK_DATA: join(home, "data")
  });
  expect(status).toBe(0);
});

test("check --strict fails only while a GPU's newest full run flips a verdict", async () => {
  const {env} = toyWorkbook();
  const strictAfter = async (ns, ...flags) => {
    await workbook(["capture", "first", ...flags], {...env, FAKE_FAST_NS: ns});
    return workbook(["check", "--strict", "--json"], env);
  };
  expect((await strictAfter("1000")).status).toBe(0);
  expect((await strictAfter("4000", "--quick")).status).toBe(0);
  const flipped = await strictAfter("4000");
  expect(flipped.status).toBe(1);
  expect(flipped.stderr).toContain("first: fast-is-faster on Test GPU turned refuted");
  const rows = JSON.parse(flipped.stdout);
  expect(rows.map(({finding, verdict}) => `${finding} ${verdict}`)).toEqual([
    "first refuted",
    "first refuted",
    "first supported",
    "second no-data"
  ]);
  expect(Object.keys(rows[0])).toEqual([
    "finding",
    "claim",
    "kind",
    "run_id",
    "gpu",
    "verdict",
    "estimate",
    "low",
    "high",
    "reason"
  ]);
  expect(rows[2].estimate).toBeCloseTo(2009.5 / 1009.5, 3);
  expect((await strictAfter("4000")).status).toBe(0);
});
