// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are the shell's, or hostile text
// What a script on the Python package gets from the capture. Shell scripts stand in for Python and for Nsight Compute,
// and every figure is made up. test/slow/python.test.ts runs the real package.

import {chmodSync, readFileSync} from "node:fs";
import {join} from "node:path";
import {afterEach, expect, test, vi} from "vitest";
import {captureAnew} from "../../../loaders/capture/fresh.js";
import {compiledRows} from "../../../loaders/capture/program/compiled.js";
import {importsPackage} from "../../../loaders/capture/program/package.js";
import {loadFindings} from "../../../loaders/findings.js";
import {writeFinding} from "../../../loaders/scaffold/finding.js";
import {draftFromScript} from "../../../loaders/scaffold/script.js";
import {cellsOf} from "../../../src/core/runs/cells.js";
import {silentLog} from "../../support/command.js";
import {check, commandWorkbook, times} from "../../support/command-workbook.js";
import {contentsOf, PACKAGE_DIR, placesIn, testFolder} from "../../support/folders.js";
import {newWorkbook} from "../../support/new-workbook.js";
import {contextOf, IDLE_GPU, toyWorkbook, withoutNvcc} from "../../support/toy-workbook.js";

afterEach(() => vi.unstubAllEnvs());

const print = (record) => `printf '%s\\n' '${JSON.stringify(record)}'`;

const built = (variant, size, build, registers) => ({
  ...{type: "compiled", name: "tile", variant, params: {size}, arch: "sm_120", threads: 128, build},
  ...{dynamic_smem_bytes: 50_000, ptx: ".entry tile(\nld.global.v4.b32 {a}, [b];", sass: ""},
  ptxas:
    registers &&
    "Compiling entry function ‘tile’ for ‘sm_120a’\n" +
      `Function properties for tile\n8 bytes spill stores, 4 bytes spill loads\nUsed ${registers} registers\n`
});

const NCU = `#!/bin/sh
while [ "$1" != --log-file ]; do [ "$1" = --cache-control ] && cache=$2; shift; done
report=$2; shift 2
[ $cache = all ] && bytes=1000 || bytes=10
printf '"ID","Kernel Name","dram__bytes_read.sum","gpu__time_duration.sum"\\n"","","byte","ns"\\n' >"$report"
id=0
for launch in 'at::spin_kernel(long):1' tile:9 tile:2 ; do
  id=$((id + 1)); printf '"%s","%s","%s","%s"\\n' $id "\${launch%:*}" $bytes "\${launch##*:}" >>"$report"
done
exec "$@"`;

test("a script on the package gets the package, counters for kernels that it cannot name, and compiled rows", async () => {
  const toy = commandWorkbook(
    [
      ": <<END\nimport kernel_workbook\nEND",
      'test -e "${PYTHONPATH%%:*}/kernel_workbook/main.py" || exit 9',
      print({type: "device", gpu: "Test GPU", arch: "sm_90", sms: 1, l2_bytes: 1}),
      'case $(cat "$WORKBOOK_PLAN") in',
      `*'"archs":["sm_90","sm_120","sm_100a"]'*) ${print(built("fast", 1, "a", 200))};;`,
      `*'"launch"'*) ${print({type: "launched", variant: "fast", params: {size: 1}, kernels: []})};;`,
      `*) ${check("fast")}; ${times("fast", 1000)};;`,
      "esac"
    ],
    {file: "own/bench.py"}
  );
  toy.write("bin/ncu", NCU);
  chmodSync(join(toy.home, "bin/ncu"), 0o755);
  const context = withoutNvcc(contextOf(toy, {FAKE_GPUS: IDLE_GPU, PATH: `${toy.home}/bin:${toy.env.PATH}`}));
  const sweep = [{params: {size: 1}, jobs: [{variant: "fast", profile: true}]}];
  const finding = {...toy.finding, experiment: {...toy.finding.experiment, sweep, archs: ["sm_100a"]}};

  const [run] = await captureAnew(context, [finding], {scratch: true});
  // The longest launch is read on flushed caches, and the one after it on warm ones.
  expect(cellsOf(run, "dram_bytes").map(({name, rounds}) => [name, ...rounds.values()])).toEqual([
    ["tile", 1000],
    ["tile #2", 10]
  ]);
  expect(run.resources).toMatchObject([{arch: "sm_120", variant: "fast", registers: 200, spill_bytes: 12, cell: null}]);
  expect(run.instructions).toMatchObject([{level: "ptx", load_bits: 128, count: 1}]);
  expect(run.notes).toContainEqual(expect.objectContaining({topic: "Ceilings", text: expect.stringMatching(/nvcc/)}));
  expect(JSON.parse(run.info.method).timer).toMatch(/CUDA events/);
});

test("a kernel stands once for a variant, or once for each cell if its builds differ", () => {
  const records = [built("one", 1, "a", 32), built("one", 2, "a"), built("two", 1, "a"), built("two", 2, "b", 64)];
  expect(compiledRows(records).resources.map(({variant, cell, registers}) => [variant, cell, registers])).toEqual([
    ["one", null, 32],
    ["two", '{"size":1}', 32],
    ["two", '{"size":2}', 64]
  ]);
});

test.each([
  ["import kernel_workbook as kw", true],
  ["  from kernel_workbook import run", true],
  ["import torch, kernel_workbook", true],
  ["# import kernel_workbook", false],
  ["import kernel_workbook_extras", false],
  [readFileSync(join(PACKAGE_DIR, "kernels/examples/torch_harness.py"), "utf8"), true]
])("whether a source brings the package: case %#", (text, brings) => {
  expect(importsPackage(new Map([["bench.py", text]]))).toBe(brings);
});

/** A workbook, and a script at `path` that declares this. It is a shell script, as is the Python. */
async function workbookWithScript(path, declared, imports = []) {
  const {home, write} = toyWorkbook();
  const {home: top, places} = await newWorkbook(join(home, "book"));
  const files = [path, ...imports].map((file) => join(home, file));
  const declaration = {about: "", gate: {}, metrics: [], files, sweep: [{n: 1}], jobs: [], ...declared};
  for (const file of imports) write(file, "");
  write(path, `cat >"$WORKBOOK_DECLARATION" <<'END'\n${JSON.stringify(declaration)}\nEND`);
  vi.stubEnv("WORKBOOK_PYTHON", "sh");
  const make = async () => writeFinding(places, "mine", await draftFromScript(places, "mine", files[0], silentLog()));
  return {places, make, top};
}

const job = (variant, settings = {}, env = {}) => ({variant, settings, env});

test("new --from names the script's folder and modules, and the user's text stays text", async () => {
  const jobs = [job("base"), job('a "b" ${c}', {mode: "`x`", env: true}, {BLOCK: "16"})];
  const {places, make} = await workbookWithScript("ours/bench.py", {jobs, about: "<b>${1}</b>\n\nMore."}, [
    "ours/fast/__init__.py",
    "ours/fast/deep/norm.py"
  ]);
  const [page] = await make();
  const [{experiment, claims}] = await loadFindings(places);
  expect(experiment).toMatchObject({
    repo: {url: "../ours"},
    sources: ["bench.py", "fast/**/*.py"],
    command: {run: ["python3", "bench.py"]},
    sweep: [{params: {n: 1}, jobs: [{variant: "base"}, jobs[1]]}]
  });
  expect(claims.map(({id}) => id)).toEqual(["a-b-c-is-faster"]);
  expect(readFileSync(page, "utf8")).not.toMatch(/<b>|\$\{1\}|More\.|\{\{\w+\}\}/);
});

test("new --from needs no repo for a script under kernels/, even in the slug's own folder", async () => {
  const {places, make} = await workbookWithScript("book/kernels/mine/bench.py", {jobs: [job("only")]});
  await make();
  const [{experiment}] = await loadFindings(places);
  expect([experiment.repo, experiment.sources]).toEqual([undefined, ["mine/bench.py"]]);
});

test.each([
  [{sweep: []}, /bench.py: it declares no shapes/],
  [{sweep: [{n: 1}, {n: 1, m: 2}]}, /bench.py: of the sweep's shapes, \{n=1\} also fits another/]
])("new --from refuses %j, and writes nothing", async (declared, message) => {
  const {make, top} = await workbookWithScript("ours/bench.py", {jobs: [job("only")], ...declared});
  const before = contentsOf(top);
  await expect(make()).rejects.toThrow(message);
  expect(contentsOf(top)).toEqual(before);
});

test("new --from names a missing script", async () => {
  const places = placesIn(testFolder());
  await expect(draftFromScript(places, "mine", "gone.py", silentLog())).rejects.toThrow(
    "gone.py: there is no such file."
  );
});
