import {once} from "node:events";
import {existsSync, readdirSync, rmSync, statSync, symlinkSync, utimesSync} from "node:fs";
import {createServer} from "node:http";
import {basename, join, relative} from "node:path";
import {pathToFileURL} from "node:url";
import sirv from "sirv";
import {afterEach, describe, expect, onTestFinished, test, vi} from "vitest";
import {captureAnew, refresh} from "../../../loaders/capture/fresh.js";
import {nameOf} from "../../../loaders/capture/sources/layout.js";
import {publicName} from "../../../loaders/capture/sources/repository.js";
import {readSources} from "../../../loaders/capture/sources/sources.js";
import {repoStamp} from "../../../loaders/capture/sources/stamp.js";
import {currentSourceHash} from "../../../loaders/site/bundle.js";
import {againstChanges} from "../../../src/core/compare/against.js";
import {InputError} from "../../../src/core/errors.js";
import {cellValue} from "../../../src/core/runs/cells.js";
import {check} from "../../support/command-workbook.js";
import {contentsOf} from "../../support/folders.js";
import {BENCH, teamRepo, teamWorkbook} from "../../support/team-repo.js";
import {IDLE_GPU, TOY_KERNEL} from "../../support/toy-workbook.js";

afterEach(() => vi.unstubAllEnvs());

function setUp(overrides) {
  const team = teamWorkbook(overrides);
  const {context, finding} = team;
  return {
    ...team,
    capture: async (experiment, options = {}) => (await captureAnew(context, [finding(experiment)], options))[0],
    build: (experiment) => refresh(context, [finding(experiment)]),
    read: (experiment) => readSources(context.places, finding(experiment))
  };
}

const fastNs = (run) => cellValue(run, "duration", {variant: "fast"}) - 9.5;
const diffOf = (run) => run.sources.find(({name}) => name === "diff")?.text;
const stamps = (top) =>
  ["", ...readdirSync(top, {recursive: true})].map((path) => [path, statSync(join(top, path)).mtimeMs]);

test("a working tree is measured as it lies, with its commit and diff, and nothing in it is touched", async () => {
  const {capture, repo, toy} = setUp();
  const head = repo.commit("More", {"kernels/gone": "old text\n", "kernels/same": "same"});
  repo.write({"kernels/fast/ns": "echo 1200", "kernels/new file": "new text\n", README: "Not a source."});
  rmSync(join(repo.top, "kernels/gone"));
  utimesSync(join(repo.top, "kernels/same"), 1, 1); // git would like to refresh its index
  const before = stamps(repo.top);
  vi.stubEnv("GIT_DIR", join(toy.home, ".git")); // as in a hook of the workbook's own repository
  const run = await capture({repo: {url: relative(toy.home, repo.top)}, replicates: 1}, {against: "HEAD~1"});
  expect([fastNs(run), run.info.commit]).toEqual([1200, head]);
  expect(diffOf(run).match(/^[+-][a-z].*/gm)).toEqual(["-echo 1000", "+echo 1200", "-old text", "+new text"]);
  expect(stamps(repo.top)).toEqual(before);
  expect(JSON.stringify(run)).not.toContain(repo.top);
});

test("a ref is measured as it was committed, from a path or a URL", async () => {
  const {capture, repo, first} = setUp();
  repo.git("tag", "-a", "v1", "-m", "One");
  const head = repo.commit("Slower", {"kernels/fast/ns": "echo 1500"});
  repo.write({"kernels/fast/ns": "echo 1900"});
  const url = `file://${repo.top}`;
  for (const [where, ns, commit] of [
    [{url: repo.top, ref: "v1"}, 1000, first],
    [{url}, 1500, head],
    [{url: pathToFileURL(repo.top).href, ref: first.slice(0, 8)}, 1000, first]
  ]) {
    const run = await capture({repo: where});
    expect([fastNs(run), run.info.commit, diffOf(run)]).toEqual([ns, commit, undefined]);
  }
});

test("a run is stale when its sources change, and not for another file, commit or address", async () => {
  const {build, repo} = setUp({FAKE_GPUS: IDLE_GPU});
  repo.commit("Let the driver name the GPU", {"bench/run.sh": BENCH.replace("Test CPU", "Test GPU")});
  const url = {repo: {url: `file://${repo.top}`, ref: "main"}};
  expect(await build()).toHaveLength(1);
  repo.commit("Docs", {README: "More."});
  expect([await build(), await build(url)]).toEqual([[], []]);
  repo.commit("Add a kernel", {"kernels/other/ns": ""});
  expect(await build(url)).toHaveLength(1);
});

test.each([undefined, "main"])(
  "globs match files, folders and links, and not what git ignores (ref: %s)",
  async (ref) => {
    const {read, repo} = setUp();
    symlinkSync("../README", join(repo.top, "kernels/link.py"));
    const bytes = Buffer.from([0, 255, 13, 10]);
    const files = ["kernels/a.py", "kernels/b/c.py", "kernels/test_a.py", "kernels/venv/d.py", "kernels/e.txt"];
    repo.commit("More", {
      ".gitignore": "venv",
      "data/é [1].bin": bytes,
      ...Object.fromEntries(files.map((name) => [name, ""]))
    });
    const sources = await read({repo: {url: repo.top, ref}, sources: ["./kernels/**/*.py", "!**/test_*", "data/"]});
    expect(Object.fromEntries([...sources.repo.exact].map(([path, file]) => [nameOf(path), file.bytes]))).toEqual({
      ...{"data/é [1].bin": bytes, "kernels/link.py": Buffer.from("Ours.")},
      ...{"kernels/a.py": Buffer.from(""), "kernels/b/c.py": Buffer.from("")}
    });
  }
);

test("a subfolder may be the top, and a folder under no version control has no commit", async () => {
  const {capture, repo} = setUp();
  const head = repo.commit("Nest", {"sub/bench/run.sh": BENCH, "sub/kernels/fast/ns": "echo 700"});
  const url = join(repo.top, "sub");
  repo.write({"sub/kernels/fast/ns": "echo 800"});
  const run = await capture({repo: {url}, replicates: 1}, {against: "HEAD"});
  expect([run.info.commit, againstChanges(run)[0].old_ns]).toEqual([head, 709.5]);
  expect(diffOf(run)).toContain("+++ b/kernels/fast/ns");
  rmSync(join(repo.top, ".git"), {recursive: true});
  expect((await capture({repo: {url}})).info.commit).toBe("");
});

test("Python imports the copy, though the checkout is installed", async () => {
  const {capture, repo} = setUp();
  repo.commit("Python", {"kernels/fast/ns": "cd bench && python3 -c 'import ours'", "src/ours.py": "print(600)"});
  repo.write({"src/ours.py": "print(900)"});
  vi.stubEnv("PYTHONPATH", join(repo.top, "src"));
  expect(fastNs(await capture({repo: {url: repo.top, ref: "main"}, sources: []}))).toBe(600);
  expect(existsSync(join(repo.top, "src/__pycache__"))).toBe(false);
});

test.each([
  [() => ({repo: {url: "../nowhere"}}), /^\.\.\/nowhere: theirs names this repository, but there is no folder/],
  [(top) => ({repo: {url: `file://${top}/nowhere.git`}}), /nowhere\.git: theirs names this repository, but git cannot/],
  [(url) => ({repo: {url, ref: "no-branch"}}), /^theirs names the ref no-branch: that is no commit in /],
  [
    (url) => ({repo: {url, ref: "main"}, sources: ["bench/*", "lib/*.py"]}),
    /^lib\/\*\.py: theirs .* no such file in .* at main/
  ],
  [() => ({sources: ["../outside"]}), /^\.\.\/outside: theirs names it, but there is no such file/]
])("what is missing is named: %#", async (experiment, message) => {
  const {capture, repo} = setUp();
  const error = await capture(experiment(repo.top)).catch((thrown) => thrown);
  expect([error instanceof InputError, error.message]).toEqual([true, expect.stringMatching(message)]);
});

test("a build goes on with the stored runs where the repository cannot be reached", async () => {
  const {build, context, finding, said} = setUp({FAKE_GPUS: IDLE_GPU});
  const gone = {repo: {url: "../nowhere"}};
  expect([await build(gone), await currentSourceHash(context.places, finding(gone))]).toEqual([[], null]);
  expect(said()).toContain("theirs: skipped. ../nowhere");
  const moved = {sources: ["on-another-branch.py"]};
  expect([await build(moved), await currentSourceHash(context.places, finding(moved))]).toEqual([[], null]);
  expect(said()).toContain("theirs: skipped. on-another-branch.py");
});

test("a run names its repository by the last word of its address, and never by a host or a home", async () => {
  const {capture, context, repo} = setUp();
  expect((await capture()).info.repo).toBe(basename(repo.top));
  const called = (name, more = {}) =>
    publicName(context.places, {name, folder: repo.top, kind: "bare", prefix: "", ...more});
  const urls = [
    "git@example.com:someone/ours.git",
    "ssh://example.com/~someone/ours/",
    "file:///home/someone/ours/.git"
  ];
  expect([...urls, "https://example.com/ours.git?token=a/b"].map((url) => called(url))).toEqual(Array(4).fill("ours"));
  expect(called("../x", {folder: join(repo.top, "kernels/fast"), prefix: "kernels/fast/"})).toBe(basename(repo.top));
  const unnamed = [called("http://example.com:80/"), called("../x", {kind: "plain"})];
  vi.stubEnv("HOME", repo.top);
  expect([...unnamed, called("~"), called(".", {folder: context.places.packageDir})]).toEqual(Array(4).fill(null));
});

test("what a preview polls changes with the sources, or with the ref, and not with another file", async () => {
  const {context, finding, repo} = setUp();
  const definitions = [finding(), finding({repo: {url: repo.top, ref: "main"}})];
  const poll = () =>
    Promise.all(definitions.map(async (each) => JSON.stringify(await repoStamp(context.places, each))));
  const noticed = async (change) => {
    const before = await poll();
    change();
    return (await poll()).map((stamp, i) => stamp !== before[i]);
  };
  expect(await noticed(() => repo.write({README: "More."}))).toEqual([false, false]);
  expect(await noticed(() => utimesSync(join(repo.top, "kernels/fast/ns"), 1, 1))).toEqual([true, false]);
  expect(await noticed(() => repo.write({"kernels/new": ""}))).toEqual([true, false]);
  expect((await noticed(() => repo.commit("More")))[1]).toBe(true);
});

test("a URL's password is used, and is kept in no run, cache, credential store or message", async () => {
  const {capture, repo, toy, said} = setUp();
  repo.git("update-server-info");
  const files = sirv(join(repo.top, ".git"), {dev: true});
  const server = createServer((request, response) =>
    request.headers.authorization === `Basic ${btoa("robot:s3cret")}`
      ? files(request, response)
      : response.writeHead(401, {"WWW-Authenticate": 'Basic realm="git"'}).end()
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  toy.write("gitconfig", "[credential]\nhelper = store\n");
  for (const [name, value] of [
    ["HOME", toy.home],
    ["GIT_CONFIG_GLOBAL", join(toy.home, "gitconfig")],
    ["no_proxy", "127.0.0.1"]
  ])
    vi.stubEnv(name, value);
  const at = (password) => ({url: `http://robot:${password}@127.0.0.1:${server.address().port}/`});
  const run = await capture({repo: at("s3cret")});
  expect(fastNs(run)).toBe(1000);
  const refusals = await Promise.all(
    [at("s3cret-old"), {...at("s3cret"), ref: "gone"}].map((where) =>
      capture({repo: where}).catch(({message}) => message)
    )
  );
  expect(refusals).toEqual(Array(2).fill(expect.stringContaining("http://127.0.0.1:")));
  const kept = [...refusals, said(), JSON.stringify(run), ...Object.values(contentsOf(toy.home)).map(atob)];
  expect(kept.filter((text) => /s3cret|robot/.test(text))).toEqual([]);
});

test("CUDA sources are found with their headers and the harness's, and compiled at both revisions", async () => {
  const {capture, read, repo, toy} = setUp({FAKE_GPUS: IDLE_GPU});
  const unit = `#include <ours/math.h>\n#include "harness/stamp.cuh"\n${TOY_KERNEL}`;
  repo.commit("CUDA", {"csrc/toy.cu": unit, "csrc/toy.h": "", "include/ours/math.h": "", "include/unused.h": ""});
  repo.write({"include/ours/math.h": "// edited\n"});
  const cuda = {command: undefined, sources: ["csrc/*.cu"], excerpts: ["heart"], replicates: 1};
  const names = [...(await read(cuda)).files.keys()].map(nameOf);
  expect(names.filter((name) => !name.startsWith("kernels/"))).toEqual([
    "csrc/toy.cu",
    "csrc/toy.h",
    "include/ours/math.h"
  ]);
  expect(names).toContain("kernels/harness/stamp.cuh");
  const run = await capture(cuda, {against: "HEAD"});
  expect(run.sources).toMatchObject([{file: "csrc/toy.cu"}, {text: expect.stringContaining("+// edited")}]);
  expect(toy.calls().filter((call) => / -c .* repo\/csrc\/toy.cu/.test(call))).toHaveLength(2);
});

describe("--against a command", () => {
  test("runs five processes of each revision in turns, and pairs their rounds", async () => {
    const {capture, repo, first, ran} = setUp();
    repo.commit("Slower", {"kernels/fast/ns": "echo 1500"});
    const run = await capture({}, {against: "HEAD~1"});
    expect(ran()).toEqual([1500, 1000, 1000, 1500, 1500, 1000, 1000, 1500, 1500, 1000]);
    expect(run.info.against).toBe(first);
    expect(againstChanges(run)).toMatchObject([
      {variant: "fast", old_ns: 1009.5, new_ns: 1509.5, verdict: "slower"},
      {variant: "slow", verdict: "same"}
    ]);
  });

  test("works for a command among the workbook's own kernels", async () => {
    const {capture, toy} = setUp();
    toy.write("kernels/run.sh", BENCH);
    toy.write("kernels/fast/ns", "echo 1000");
    teamRepo(toy.home).commit("Old");
    toy.write("kernels/fast/ns", "echo 500");
    const own = {repo: undefined, sources: ["run.sh", "fast/ns"], command: {run: ["sh", "kernels/run.sh"]}};
    expect(againstChanges(await capture(own, {against: "HEAD"}))[0]).toMatchObject({old_ns: 1009.5, verdict: "faster"});
  });

  test("leaves out what the old revision got wrong, and names a revision that cannot run", async () => {
    const {capture, repo} = setUp();
    const broken = repo.commit("Break", {"bench/run.sh": "echo oops >&2; exit 7"});
    repo.commit("Wrong", {"bench/run.sh": `${BENCH}\n${check("fast", {passed: false})}`});
    repo.write({"bench/run.sh": BENCH});
    const run = await capture({replicates: 2}, {against: "HEAD"});
    expect(againstChanges(run).map(({variant}) => variant)).toEqual(["slow"]);
    expect(run.checks.every(({passed}) => passed)).toBe(true);
    expect(run.notes).toMatchObject([{topic: expect.stringMatching(/^fast at /), text: "It failed a check."}]);
    await expect(capture({}, {against: broken})).rejects.toThrow(new RegExp(`^At ${broken.slice(0, 12)}.*\\noops`));
  });
});
