import {afterEach, expect, test, vi} from "vitest";
import {bisect} from "../../loaders/bisect/bisect.js";
import {localHost} from "../../loaders/capture/hosts/local-host.js";
import {workbook} from "../support/command.js";
import {contentsOf} from "../support/folders.js";
import {teamRepo, teamWorkbook} from "../support/team-repo.js";
import {toyWorkbook} from "../support/toy-workbook.js";

afterEach(() => vi.unstubAllEnvs());

const [FAST, SLOW, BROKEN] = ["echo 1000", "echo 1900", "exit 1"];
/** The speed-up's interval then straddles the bound of 1.25. */
const OPEN = "echo 1598";

/** One commit for each script, after a fast one. */
function setUp(scripts) {
  const team = teamWorkbook();
  const {repo, first, context, finding} = team;
  const commits = [first, ...scripts.map((ns, i) => repo.commit(`Step ${i + 1}`, {"kernels/fast/ns": `${ns} # ${i}`}))];
  const search = (options = {}) =>
    bisect(context, finding(), {claim: "fast-is-faster", good: first, bad: "main", ...options});
  const verdictAt = ({tested}, i) => tested.find(({commit}) => commit === commits[i]);
  return {...team, commits, search, verdictAt};
}

test.each([1, 6])("names the slow commit, number %i of 8, in few steps, and writes nothing", async (slow) => {
  const {search, commits, repo, toy} = setUp(Array.from({length: 8}, (_, i) => (i + 1 < slow ? FAST : SLOW)));
  repo.write({"kernels/fast/ns": BROKEN});
  const before = contentsOf(repo.top);
  const found = await search();
  expect(found).toMatchObject({commit: commits[slow], subject: `Step ${slow}`, reason: null});
  expect(found.tested).toHaveLength(2 + 3);
  for (const {commit, verdict} of found.tested)
    expect(verdict).toBe(commits.indexOf(commit) < slow ? "supported" : "refuted");
  expect(contentsOf(repo.top)).toEqual(before);
  expect(Object.keys(contentsOf(toy.home)).filter((path) => path.startsWith("data"))).toEqual([]);
});

test("finds a turn for the better too", async () => {
  const {search, commits} = setUp([SLOW, SLOW, FAST, FAST]);
  expect((await search({good: commits[1]})).commit).toBe(commits[3]);
});

test("steps round a commit that does not build, and lists the candidates where one hides the turn", async () => {
  const clear = setUp([FAST, FAST, BROKEN, FAST, SLOW, SLOW]);
  const found = await clear.search();
  expect(found.commit).toBe(clear.commits[5]);
  expect(clear.verdictAt(found, 3)).toMatchObject({verdict: "skipped", reason: expect.stringContaining("status 3")});

  const hidden = setUp([FAST, BROKEN, SLOW, SLOW]);
  const {commit, candidates} = await hidden.search();
  expect([commit, candidates.toSorted()]).toEqual([null, hidden.commits.slice(2, 4).toSorted()]);
});

test("measures an inconclusive commit again, and skips one that stays so", async () => {
  const noisyOnce = setUp([`if grep -q 1598 "$FAKE_LOG"; then ${SLOW}; else ${OPEN}; fi`, SLOW]);
  const found = await noisyOnce.search();
  expect(found.commit).toBe(noisyOnce.commits[1]);
  expect(noisyOnce.verdictAt(found, 1)).toMatchObject({verdict: "refuted", attempts: 2});

  const always = setUp([OPEN, SLOW]);
  const open = await always.search();
  expect([open.commit, always.verdictAt(open, 1)]).toMatchObject([null, {verdict: "inconclusive", attempts: 3}]);
});

test("does not measure again where the sources are the same", async () => {
  const {search, repo, ran} = setUp([]);
  for (const n of [1, 2, 3]) repo.commit("Docs", {README: `${n}`});
  const slow = repo.commit("Slow", {"kernels/fast/ns": SLOW});
  repo.commit("Docs", {README: "4"});
  expect([(await search()).commit, ran()]).toEqual([slow, [1000, 1900]]);
});

test("finds a commit on a merged branch", async () => {
  const {search, repo} = setUp([FAST]);
  repo.git("checkout", "-qb", "side");
  const slow = repo.commit("Slow", {"kernels/fast/ns": SLOW});
  repo.commit("After", {"kernels/side": ""});
  repo.git("checkout", "-q", "main");
  repo.commit("Meanwhile", {"kernels/main": ""});
  repo.git("merge", "-q", "--no-edit", "side");
  expect((await search()).commit).toBe(slow);
});

test("says where to look when the turn lies on the good end's own branch", async () => {
  const {search, repo, commits} = setUp([SLOW, SLOW]);
  repo.git("checkout", "-qb", "side", commits[1]);
  const mend = repo.commit("Mend", {"kernels/fast/ns": FAST});
  const fork = commits[1].slice(0, 12);
  expect(await search({good: "side"})).toMatchObject({
    commit: null,
    reason: expect.stringContaining(`give --good ${fork} --bad side`)
  });
  expect((await search({good: fork, bad: "side"})).commit).toBe(mend);
});

test("says when the ends do not differ or have no verdict, and refuses what it cannot use", async () => {
  const {search, commits} = setUp([FAST, BROKEN]);
  expect(await search({bad: commits[1]})).toMatchObject({
    commit: null,
    reason: expect.stringMatching(/do not differ.*supported at both/)
  });
  expect((await search()).reason).toContain("no verdict at --bad main");
  await expect(search({claim: "fastest"})).rejects.toThrow("theirs has no claim fastest. It has fast-is-faster.");
  await expect(search({good: "v9"})).rejects.toThrow("--good v9: that is no commit");
  await expect(search({good: "main", bad: commits[0]})).rejects.toThrow("Give the older commit as --good");
});

test("an interruption claims no stored run", async () => {
  const {context, finding, first, toy} = setUp(['echo stalled >>"$FAKE_LOG"; sleep 600']);
  const stop = new AbortController();
  const stoppable = {...context, host: localHost(stop.signal), signal: stop.signal};
  const ended = bisect(stoppable, finding(), {claim: "fast-is-faster", good: first, bad: "main"}).catch(
    (error) => error
  );
  await vi.waitUntil(() => toy.calls().includes("stalled"), {timeout: 60_000});
  stop.abort();
  expect((await ended).message).toBe("Interrupted.");
});

test("the command bisects a workbook's own CUDA kernels, and prints one JSON value even when it fails", async () => {
  const {env, home} = toyWorkbook();
  const repo = teamRepo(home);
  const good = repo.commit("Start");
  repo.commit("Break", {"kernels/first/toy.cu": "#error oops\n"});
  const flags = ["bisect", "first", "--claim", "fast-is-faster", "--good", good, "--json"];
  const {status, stdout, stderr} = await workbook([...flags, "--bad", "HEAD", "--quick"], env);
  expect([status, stderr]).toEqual([1, expect.stringContaining("no verdict at --bad HEAD")]);
  expect(JSON.parse(stdout)).toMatchObject({
    commit: null,
    tested: [
      {commit: good, verdict: "supported"},
      {verdict: "skipped", reason: expect.stringContaining("#error oops")}
    ]
  });
});
