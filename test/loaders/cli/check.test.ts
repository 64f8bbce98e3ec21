import {rmSync} from "node:fs";
import {join} from "node:path";
import {expect, test} from "vitest";
import {writeRun} from "../../../loaders/store/write.js";
import {workbook} from "../../support/command.js";
import {runOf} from "../../support/runs.js";
import {teamRepo} from "../../support/team-repo.js";
import {toyWorkbook} from "../../support/toy-workbook.js";

/** A workbook in git, whose `store` adds a run in which the fast variant takes `ns`, or fails its check. */
function gated(variables) {
  const {env, home, places} = toyWorkbook(variables);
  let day = 0;
  const store = async (ns, details) => {
    const cell = (variant, value) =>
      [1, 3].map((size) => ({variant, params: {size}, samples: [0, 1, 2].map((i) => [value + i])}));
    const check = {stage: "gate", case_name: "ragged", reference: "naive", variant: "fast", params: "{}", sample: 0};
    const run = runOf(
      [...cell("slow", 2000), ...(ns ? cell("fast", ns) : [])],
      {experiment: "first", created_at: `2026-01-0${++day}T00:00:00.000Z`, ...details},
      {checks: [{...check, planted: false, error: ns ? 0 : 0.5, tolerance: 0.01, passed: Boolean(ns)}]}
    );
    await writeRun(places.dataDir, run);
    return run.info.run_id;
  };
  const commit = () => teamRepo(home).commit("Runs");
  return {store, commit, runs: join(places.dataDir, "runs"), check: (...args) => workbook(["check", ...args], env)};
}

test("a wrong answer fails the gate by name, in a quick run too, and its claim says why it has no data", async () => {
  const {store, check} = gated();
  await store(1000);
  await store(null, {scope: "quick"});
  const {status, stdout, stderr} = await check("first", "--strict", "--all");
  expect(status).toBe(1);
  expect(stdout).toMatch(/^FAILED {2}first: .*fast failed its correctness check at ragged/);
  expect(stdout).toMatch(/fast-is-faster +no-data.*correctness check failed for fast/);
  expect(stderr).toContain("fast failed its correctness check at ragged");
});

test("a finding with only a quick run says so, and how to get a full one", async () => {
  const {store, check} = gated();
  const id = await store(1000, {scope: "quick"});
  const {stdout} = await check("first");
  expect(stdout).toMatch(new RegExp(`^first +only a quick run +not tested +${id}$`, "m"));
  expect(stdout).toContain("For a full one: workbook capture first");
  expect(stdout).toMatch(new RegExp(`fast-is-faster +supported.*${id}`));
  expect(stdout).not.toMatch(/no stored run|There is no run/);
});

test("--since stays red until the verdict turns back, though the commit's run is deleted", async () => {
  const {store, commit, check, runs} = gated();
  const good = await store(1000);
  commit();
  await store(4000);
  const bad = await store(4000);
  rmSync(join(runs, good), {recursive: true});
  const {status, stdout} = await check("--since", "HEAD", "--markdown", "--site", "https://example.test/team");
  expect(status).toBe(1);
  expect(stdout).toContain("0 failed checks, 1 flipped verdict since HEAD");
  expect(stdout).toContain(`(https://example.test/team/findings/first.html?run=${bad}#fast-is-faster)`);
  expect(stdout).toMatch(new RegExp(`2 worse.*4\\.00×.*compare\\.html\\?a=${good}&b=${bad}`));
  await store(1000);
  expect((await check("--since", "HEAD")).status).toBe(0);
  expect(await check("--since", "no-such-ref")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no-such-ref")
  });
});

test("--since works in a git hook, which exports a path to the repository from its top", async () => {
  const {store, commit, check} = gated({GIT_DIR: ".git"});
  await store(1000);
  commit();
  await store(4000);
  expect(await check("--since", "HEAD")).toMatchObject({status: 1, stderr: expect.stringContaining("turned refuted")});
});
