// The Python package with real PyTorch on the CPU, and Triton's interpreter and compiler.

import {cpSync, mkdirSync, readFileSync, writeFileSync} from "node:fs";
import {join} from "node:path";
import {beforeAll, expect, test} from "vitest";
import {$, which} from "zx";
import {PYTHON_DIR} from "../../loaders/capture/program/package.js";
import {startWorkbook} from "../support/command.js";
import {torchPython} from "../support/conda.js";
import {contentsOf, PACKAGE_DIR, testFolder} from "../support/folders.js";
import {newWorkbook} from "../support/new-workbook.js";
import {teamRepo} from "../support/team-repo.js";

const SCRIPTS = join(import.meta.dirname, "python");
let python = "";
beforeAll(async () => {
  python = await torchPython();
});

const run = (args, env = {}) =>
  $({
    env: {...process.env, PYTHONPATH: PYTHON_DIR, PYTHONDONTWRITEBYTECODE: "1", CUDA_VISIBLE_DEVICES: "", ...env},
    ...{nothrow: true, quiet: true}
  })`${python} ${args}`;

async function teamWorkbook() {
  const top = testFolder();
  const {home} = await newWorkbook(join(top, "book"));
  const env = {WORKBOOK_PYTHON: python, WORKBOOK_CACHE: join(top, "cache"), TRITON_INTERPRET: "1"};
  const workbook = (...args) => startWorkbook(args, env, {cwd: home}).done;
  const query = async (sql) => JSON.parse((await workbook("query", sql, "--json")).stdout);
  return {top, home, workbook, query};
}

test("of every kind of output, the right variants are timed and the wrong ones fail", async () => {
  const CASE = "returned in-place poisoned-cache several fp8-and-integers tolerance";
  const {stdout} = await run([join(SCRIPTS, "outputs.py")], {CASE});
  const rows = [...stdout.matchAll(/^n=5 +(\S+) +(\S+)/gm)].map(([, variant, check]) => [variant, check]);
  expect(rows).toHaveLength(22);
  expect(rows).toEqual(rows.map(([variant]) => [variant, variant.startsWith("right") ? "passed" : "FAILED"]));
  expect(stdout.match(/^exit 1$/gm)).toHaveLength(6);
});

test("a variant that raises is named with its cause, the rest is timed, and what it prints is kept apart", async () => {
  const {stdout} = await run([join(SCRIPTS, "outputs.py")], {CASE: "raising"});
  expect(stdout).toMatch(/right +passed.*missing: .*'no_such_package'\nlarge: .*shared memory\nexit 0/s);
  expect(stdout).not.toMatch(/is no record/);
});

test("without PyTorch, the package names it", async () => {
  expect((await run(["-S", "-c", "import kernel_workbook"])).stderr).toMatch(/needs the package torch/);
});

test("pip installs it with its types, and it needs PyTorch alone", async () => {
  const [source, site] = [testFolder(), testFolder()];
  cpSync(PYTHON_DIR, source, {recursive: true});
  const offline = ["--no-deps", "--no-index", "--no-build-isolation"];
  expect((await run(["-m", "pip", "install", ...offline, "--target", site, source])).stderr).not.toMatch(/error/i);
  const show =
    "import importlib.metadata as m, kernel_workbook as kw; print(m.requires('kernel-workbook'), kw.grid(n=1))";
  expect((await run(["-c", show], {PYTHONPATH: site})).stdout).toBe("['torch>=2.4'] [{'n': 1}]\n");
  expect(readFileSync(join(site, "kernel_workbook/py.typed"), "utf8")).toBe("");
});

test("NVML's readings and its throttle reasons reach a round", async ({skip}) => {
  skip(!which.sync("cc", {nothrow: true}), "no C compiler is installed");
  const library = join(testFolder(), "nvml.so");
  const source = `#include <string.h>
    int nvmlDeviceGetHandleByUUID(char* id, void** d) { *d = (void*)0x100000001; return strcmp(id, "GPU-abc"); }
    int nvmlDeviceGetClockInfo(void* d, int kind, unsigned* v) { *v = 1000 * kind; return d != (void*)0x100000001; }
    int nvmlDeviceGetPowerUsage(void* d, unsigned* v) { *v = 250500; return 0; }
    int nvmlDeviceGetCurrentClocksThrottleReasons(void* d, unsigned long long* v) { *v = 0x44; return 0; }
    int nvmlDeviceGetComputeRunningProcesses_v3(void* d, unsigned* n, void* list) { *n = 1; return 7; }`;
  await $({input: source})`cc -shared -fPIC -x c - -o ${library}`;
  const read =
    "import json, sys; from kernel_workbook.nvml import Nvml; print(json.dumps(Nvml(sys.argv[1], 'abc').state()))";
  expect(JSON.parse((await run(["-c", read, library])).stdout)).toEqual({
    ...{sm_clock_mhz: 1000, memory_clock_mhz: 2000, temperature_c: null, power_w: 250.5},
    ...{throttle_reasons: 0x44, processes: 1, disturbed: true}
  });
});

test("alone, each env has a process of its own, and sm_120 needs no GPU", async ({skip}) => {
  const ptxas = which.sync("ptxas", {nothrow: true});
  skip(!ptxas, "ptxas is not installed");
  // PyPI's Triton has two, and its first is too old for Blackwell's PTX.
  const old = join(testFolder(), "ptxas");
  writeFileSync(old, `#!/bin/sh\n[ "$1" = --version ] && exec "${ptxas}" --version`, {mode: 0o755});
  const tools = {TRITON_PTXAS_PATH: old, TRITON_PTXAS_BLACKWELL_PATH: ptxas};
  const {stdout} = await run([join(SCRIPTS, "scale.py"), "--quick", "--arch", "sm_120"], tools);
  expect(stdout).toMatch(/narrow mode=it's plain +scale_kernel +sm_120 +128 +\d+ +0 +0\n.*wide +scale_kernel/);
  expect(stdout).toMatch(/broken: .*scale_kernel does not compile for sm_120: .*this tile cannot work/);
});

test("from a script in another repository to a run, which leaves that repository as it was", async () => {
  const {top, home, workbook, query} = await teamWorkbook();
  const repo = join(top, "ours");
  cpSync(SCRIPTS, join(repo, "bench"), {recursive: true});
  teamRepo(repo).commit("First");
  const before = contentsOf(join(repo, "bench"));
  expect(await workbook("new", "scale", "--from", "../ours/bench/scale.py")).toMatchObject({status: 0});
  const definition = join(home, "src/findings/scale.ts");
  expect(readFileSync(definition, "utf8")).toContain('sources: ["bench/scale.py", "bench/scale_kernel.py"]');
  writeFileSync(definition, readFileSync(definition, "utf8").replace("replicates: 5", "replicates: 1"));
  expect(await workbook("capture", "scale")).toMatchObject({status: 0});

  expect(await query("SELECT gpu, compiler FROM runs")).toEqual([
    {gpu: "CPU with Triton's interpreter", compiler: expect.stringMatching(/^PyTorch \S+ with Triton 3/)}
  ]);
  // 128 threads share a block of 128 or 512 floats.
  const loads = "SELECT arch, variant, load_bits FROM instructions WHERE level = 'ptx' ORDER BY ALL";
  expect(await query(loads)).toEqual([
    {arch: "sm_120", variant: "narrow", load_bits: 32},
    {arch: "sm_120", variant: "wide", load_bits: 128}
  ]);
  expect(await query("SELECT DISTINCT variant, mode FROM speedups WHERE baseline = 'eager' ORDER BY ALL")).toEqual([
    {variant: "narrow", mode: "it's plain"},
    {variant: "wide", mode: null}
  ]);
  const rates = `SELECT DISTINCT round(a.value * b.value / 1e9) AS n, a.unit FROM measurements a
    JOIN measurements b USING (variant, params, sample) WHERE a.metric = 'values_per_s' AND b.metric = 'duration' ORDER BY n`;
  expect(await query(rates)).toEqual([512, 1024].map((n) => ({n, unit: "1/s"})));
  expect(await query("SELECT DISTINCT topic FROM notes WHERE text LIKE '%cannot work%' ORDER BY 1")).toEqual([
    {topic: "broken"},
    {topic: "builds of broken"}
  ]);
  expect(contentsOf(join(repo, "bench"))).toEqual(before);
});

test("new --from names a package that the script lacks", async () => {
  const {home, workbook} = await teamWorkbook();
  writeFileSync(join(home, "bench.py"), "import flash_nothing");
  const {status, stderr} = await workbook("new", "mine", "--from", "bench.py");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/bench.py: .*No module named 'flash_nothing'/s)]);
});

test("a finding on torch_harness, which lists only that file, is captured as it was", async () => {
  const {home, workbook, query} = await teamWorkbook();
  mkdirSync(join(home, "kernels/old"), {recursive: true});
  cpSync(join(SCRIPTS, "released.py"), join(home, "kernels/old/bench.py"));
  const experiment = {
    ...{sources: ["old/bench.py", "examples/torch_harness.py"], command: {run: ["python3", "kernels/old/bench.py"]}},
    sweep: [{params: {n: 4}, jobs: [{variant: "double", settings: {factor: 2}}]}]
  };
  const finding = JSON.stringify({slug: "old", title: "Old", order: 0, experiment, claims: []});
  writeFileSync(join(home, "src/findings/old.ts"), `export default {...${finding}, conclusion: () => ""};`);
  expect(await workbook("capture", "old")).toMatchObject({status: 0});
  expect(
    await query("SELECT name, params, count(*)::INT AS n FROM measurements WHERE metric = 'duration' GROUP BY ALL")
  ).toEqual([{name: "double", params: '{"factor":2,"n":4}', n: 20}]);
});

test("every configuration of the Triton baseline for sm_120 fits its shared memory, at each tile height", async ({
  skip
}) => {
  const ptxas = which.sync("ptxas", {nothrow: true});
  skip(!ptxas, "ptxas is not installed");
  const file = join(testFolder(), "kernels");
  await run([join(PACKAGE_DIR, "kernels/peers/triton_attention.py"), "sm_120", file], {
    TRITON_PTXAS_BLACKWELL_PATH: ptxas
  });
  const kernels = JSON.parse(readFileSync(file, "latin1").split("\n", 1)[0]);
  expect(Math.max(...kernels.map(({smem_bytes}) => smem_bytes))).toBeLessThanOrEqual(99 * 1024);
  expect(new Set(kernels.flatMap(({config}) => config.tile_rows ?? []))).toEqual(new Set([16, 32, 64]));
});
