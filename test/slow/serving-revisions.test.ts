import {expect, test} from "vitest";
import {bisect} from "../../loaders/bisect/bisect.js";
import {captureAnew} from "../../loaders/capture/fresh.js";
import {atMost, exact} from "../../src/core/claims/claims.js";
import {againstChanges} from "../../src/core/compare/against.js";
import {MOCK, servingWorkbook} from "../support/serving-workbook.js";
import {teamRepo} from "../support/team-repo.js";

const launcher = (name, variables = "") => ({"serve.sh": `#!/bin/sh\n${variables} exec "$@" ${name}`});
const CORRUPT = "FAULT=corrupts CORRUPT_ABOVE=0";

function setUp(replicates) {
  const repo = teamRepo();
  const workbook = servingWorkbook({a: {}}, {replicates, start: ["./serve.sh", ...MOCK]});
  const {experiment, ...rest} = workbook.finding();
  const finding = {...rest, experiment: {...experiment, repo: {url: repo.top}}};
  return {...workbook, repo, finding, started: () => workbook.seen("start").map(({args}) => args[0])};
}

test("--against starts the old revision's server in turns, and keeps its throughput unless it was wrong", async () => {
  const {repo, finding, context, started} = setUp(2);
  repo.commit("Wrong", launcher("wrong", CORRUPT));
  const old = repo.commit("Old", launcher("old"));
  repo.write(launcher("new"));
  const [run] = await captureAnew(context(), [finding], {against: "HEAD"});
  expect([run.info.against, ...started()]).toEqual([old, "new", "old", "old", "new"]);
  expect(againstChanges(run)).toMatchObject([{variant: "a", metric: "output_tokens_per_s", low: expect.any(Number)}]);

  const [alone] = await captureAnew(context(), [finding], {against: "HEAD~1", quick: true});
  expect([againstChanges(alone), alone.checks.every(({passed}) => passed)]).toEqual([[], true]);
  expect(alone.notes).toMatchObject([{topic: expect.stringMatching(/^a at /), text: "It failed a check."}]);
});

test("bisect finds the commit from which the server's answers are wrong", async () => {
  const {repo, finding, context} = setUp(1);
  const good = repo.commit("Start", launcher("0"));
  const wrong = repo.commit("Corrupt", launcher("1", CORRUPT));
  repo.commit("Later", launcher("2", CORRUPT));
  const measured = ({checks}) => [exact("failed", checks.filter(({passed}) => !passed).length)];
  const claims = [{id: "right", unit: "", bound: atMost(0), measured}];
  expect((await bisect(context(), {...finding, claims}, {claim: "right", good, bad: "main"})).commit).toBe(wrong);
});

test("bisect skips a commit whose server dies, and offers no --resume", async () => {
  const {repo, finding, context} = setUp(2);
  const good = repo.commit("Start", launcher("0", "FAULT=exits FAULT_AT=2"));
  const claims = [{id: "right", unit: "", bound: atMost(0), measured: () => []}];
  const {tested} = await bisect(context(), {...finding, claims}, {claim: "right", good, bad: "main"});
  expect(tested).toMatchObject([{verdict: "skipped", reason: expect.stringMatching(/No run was stored\.$/)}]);
});

test("a finding that does not say where the server's code is has no revisions", async () => {
  await expect(servingWorkbook().capture({against: "HEAD"})).rejects.toThrow("Give experiment.repo");
});
