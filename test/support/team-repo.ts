// A team's repository, and a workbook whose one finding times a shell script in it. The times are made up: the script
// reads them from kernels/fast/ns.

import {execFileSync} from "node:child_process";
import {mkdirSync, writeFileSync} from "node:fs";
import {dirname, join} from "node:path";
import {atLeast, fromRounds} from "../../src/core/claims/claims.js";
import {speedup} from "../../src/core/runs/cells.js";
import {check, DEVICE, times} from "./command-workbook.js";
import {testFolder} from "./folders.js";
import {contextOf, toyWorkbook} from "./toy-workbook.js";

const measurement = {type: "measurement", name: "fast", variant: "fast", params: {size: 1}, metric: "duration"};

export const BENCH = [
  "#!/bin/sh",
  'ns=$(sh kernels/fast/ns) || exit 3; echo "ran $ns" >>"$FAKE_LOG"; touch left-behind',
  ...[DEVICE, check("slow"), check("fast"), times("slow", 2000)],
  `echo '${JSON.stringify({...measurement, samples: ["@"]}).replace('"@"', `'"$(seq -s, $ns $((ns + 19)))"'`)}'`
].join("\n");

const fastIsFaster = {
  ...{id: "fast-is-faster", says: "Fast is faster.", quantity: "speed-up", unit: "×", bound: atLeast(1.25)},
  measured: (run) => [fromRounds("1", speedup(run, {of: {variant: "fast"}, over: {variant: "slow"}}))]
};

export function teamRepo(top = testFolder()) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const git = (...args) => execFileSync("git", [...identity, ...args], {cwd: top, encoding: "utf8"}).trim();
  const write = (files) => {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(top, path)), {recursive: true});
      writeFileSync(join(top, path), content, {mode: path.endsWith(".sh") ? 0o755 : 0o644});
    }
  };
  const commit = (subject, files = {}) => {
    write(files);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "-m", subject);
    return git("rev-parse", "HEAD");
  };
  git("init", "--quiet", "--initial-branch=main");
  return {top, git, write, commit};
}

export function teamWorkbook(overrides = {}) {
  const repo = teamRepo();
  const first = repo.commit("Start", {"bench/run.sh": BENCH, "kernels/fast/ns": "echo 1000", README: "Ours."});
  const toy = toyWorkbook({FAKE_GPUS: "", ...overrides});
  const finding = (experiment = {}) => ({
    ...{slug: "theirs", title: "Theirs", order: 1, claims: [fastIsFaster], conclusion: () => ""},
    experiment: {
      ...{repo: {url: repo.top}, sources: ["bench/run.sh", "kernels/**"], command: {run: ["./bench/run.sh"]}},
      ...{excerpts: [], gate: [], sweep: [{params: {size: 1}, jobs: [{variant: "slow"}, {variant: "fast"}]}]},
      ...experiment
    }
  });
  const context = contextOf(toy);
  const ran = () => toy.calls().flatMap((call) => (call.startsWith("ran ") ? Number(call.slice(4)) : []));
  return {toy, repo, first, finding, context, ran, said: () => context.log.lines.join("\n")};
}
