import {existsSync, readdirSync, rmSync, truncateSync} from "node:fs";
import {hostname} from "node:os";
import {join} from "node:path";
import {afterEach, describe, expect, test, vi} from "vitest";
import {captureAnew, refresh} from "../../../loaders/capture/fresh.js";
import {listGpus} from "../../../loaders/capture/hosts/gpu.js";
import {localHost} from "../../../loaders/capture/hosts/local-host.js";
import {failuresOf} from "../../../loaders/capture/report.js";
import {loadFindings} from "../../../loaders/findings.js";
import {listRuns} from "../../../loaders/store/read.js";
import {cellsOf} from "../../../src/core/runs/cells.js";
import {teamRepo} from "../../support/team-repo.js";
import {contextOf, IDLE_GPU, TOY_KERNEL, toyWorkbook} from "../../support/toy-workbook.js";

afterEach(() => vi.unstubAllEnvs());

function setUp(overrides) {
  const toy = toyWorkbook(overrides);
  const context = contextOf(toy);
  return {
    ...toy,
    said: () => context.log.lines.join("\n"),
    build: async (slugs = ["first"]) => refresh(context, await loadFindings(toy.places, slugs)),
    capture: async (options = {}, slug = "second") =>
      (await captureAnew(context, await loadFindings(toy.places, [slug]), options))[0],
    stored: async () => (await listRuns(toy.places.dataDir, context.log)).map((info) => info.experiment)
  };
}

const timedVariants = (run) => [...new Set(cellsOf(run, "duration").map(({variant}) => variant))];

describe("a build", () => {
  test("captures once, then only the finding whose header was edited, compiling only what changed", async () => {
    const {build, write, said, calls} = setUp();
    expect(await build([])).toHaveLength(2);
    expect(await build([])).toEqual([]);
    expect(said()).toMatch(/first: reused \d{8}-/);

    write("calls.log", "");
    write("kernels/second/toy.h", "// edited\n");
    expect((await build([])).map(({info}) => info.experiment)).toEqual(["second"]);
    expect(said()).toContain("since the kernel sources or the sweep changed");
    expect(calls().filter((call) => call.includes(" -c "))).toEqual([expect.stringContaining("kernels/second/toy.cu")]);
  });

  test.each([
    ["another GPU model", "FAKE_GPUS", IDLE_GPU.replace("Test", "Other")],
    ["another compiler", "FAKE_NVCC", "13.1.0"]
  ])("captures again for %s", async (_, name, value) => {
    const {build} = setUp();
    await build();
    vi.stubEnv(name, value);
    expect(await build()).toHaveLength(1);
  });

  test("does not take a quick, filtered or damaged run for fresh", async () => {
    const {build, capture, places} = setUp();
    await capture({quick: true}, "first");
    await capture({variants: ["slow"]}, "first");
    const [run] = await build();
    truncateSync(join(places.dataDir, "runs", run.info.run_id, "measurements.parquet"), 40);
    expect(await build()).toHaveLength(1);
  });

  test("with a compiler and no GPU, refreshes compiled evidence only when its hash changes", async () => {
    const {build, write} = setUp({FAKE_GPUS: ""});
    const [run] = await build();
    expect(run.info).toMatchObject({kind: "compiled", gpu: null, method: null});
    expect(run.measurements).toEqual([]);
    expect(run.resources.map(({arch, registers}) => [arch, registers])).toEqual([
      ["sm_80", 40],
      ["sm_90", 40],
      ["sm_120", 40]
    ]);
    expect(await build()).toEqual([]);
    write("kernels/first/toy.cu", `${TOY_KERNEL}\n`);
    expect(await build()).toHaveLength(1);
  });

  test("names a verdict that a new capture flips", async () => {
    const {build, write, said} = setUp();
    await build();
    write("kernels/first/toy.h", "// slower\n");
    vi.stubEnv("FAKE_FAST_NS", "4000");
    await build();
    expect(said()).toContain("fast-is-faster on Test GPU was supported, and is now refuted");
  });

  test("picks the idle GPU by its UUID, and leaves busy ones alone", async () => {
    const gpus = `${IDLE_GPU}\n1, GPU-bbbb, 9.0, 580.1, 97, Test GPU\n2, GPU-cccc, 9.0, 580.1, 0, Test GPU`;
    const {build, capture, calls, said} = setUp({FAKE_GPUS: gpus, FAKE_BUSY: "GPU-aaaa"});
    await build();
    expect(new Set(calls().flatMap((call) => /^bench \d+ on (.*)/.exec(call)?.[1] ?? []))).toEqual(
      new Set(["GPU-cccc"])
    );
    await expect(capture({device: 1})).rejects.toThrow("GPU 1 (Test GPU) is busy");
    await expect(capture({device: 5})).rejects.toThrow("There is no GPU 5");
    vi.stubEnv("CUDA_VISIBLE_DEVICES", "0,1");
    expect((await build(["second"]))[0].info.kind).toBe("compiled");
    expect(said()).toContain("is busy, and was left alone");
  });

  test("keeps what it has captured, and goes on, when the GPU turns busy between two findings", async () => {
    const {build, stored, said} = setUp({FAKE_BUSY: "GPU-aaaa", FAKE_BUSY_AFTER: "second/toy.cu"});
    expect(await build([])).toHaveLength(1);
    expect(await stored()).toEqual(["first"]);
    expect(said()).toContain("Capture skipped: GPU 0 (Test GPU) is busy");
  });

  test.each([
    [{FAKE_GPUS: IDLE_GPU.replace("9.0", "12.0"), FAKE_ARCHS: "sm_80 sm_90"}, ["compiled"], "sm_120. Install a newer"],
    [{FAKE_GPUS: IDLE_GPU.replace("9.0", "7.0"), FAKE_ARCHS: "sm_80"}, ["compiled"], "sm_70. It needs a newer GPU"],
    [{FAKE_NVCC: "11.8.89", FAKE_ARCHS: "sm_80 sm_90"}, [], "sm_90. Install a newer"]
  ])("goes on where nvcc cannot build for the GPU, and a capture fails: %j", async (env, kinds, cause) => {
    const {build, capture, said} = setUp(env);
    expect((await build()).map(({info}) => info.kind)).toEqual(kinds);
    expect(said()).toContain(`cannot compile for ${cause}`);
    await expect(capture()).rejects.toThrow(`cannot compile for ${cause}`);
  });

  test("run twice at once, captures once", async () => {
    const {build, stored} = setUp();
    await Promise.all([build(), build()]);
    expect(await stored()).toEqual(["first"]);
  });
});

test.each([
  ["2,0", [2, 0]],
  ["0,2,-1,1", [0, 2]],
  ["GPU-bb", [1]],
  ["GPU-", []],
  ["", []]
])("CUDA_VISIBLE_DEVICES=%s is read as CUDA's manual says", async (variable, indices) => {
  const gpus = ["aaaa", "bbbb", "cccc"].map((id, index) => `${index}, GPU-${id}, 9.0, 580.1, [N/A], Test GPU`);
  setUp({FAKE_GPUS: gpus.join("\n"), CUDA_VISIBLE_DEVICES: variable});
  expect((await listGpus(localHost())).map(({index}) => index)).toEqual(indices);
});

describe("a run", () => {
  test("records its set-up, source and uncommitted diff, and not the machine's name or folders", async () => {
    const {capture, write, home} = setUp();
    const {git} = teamRepo(home);
    git("add", "kernels");
    git("commit", "-qm", "Start");
    write("kernels/second/toy.h", "// uncommitted\n");
    const run = await capture();
    expect(run.info).toMatchObject({gpu: "Test GPU", arch: "sm_90", driver: "580.1", compiler: "nvcc 13.0.1", sms: 10});
    expect(run.info.commit).toBe(git("rev-parse", "HEAD"));
    expect(run.sources).toMatchObject([
      {name: "heart", file: "kernels/second/toy.cu", line: 3, text: 'extern "C" __global__ void toy_fast() {}'},
      {name: "diff", text: expect.stringContaining("+// uncommitted")}
    ]);
    expect(run.resources.map((row) => row.runtime_ctas_per_sm)).toEqual([null, 12, null]);
    for (const secret of [home, `"${hostname()}"`]) expect(JSON.stringify(run)).not.toContain(secret);
  });

  test("takes its commit from WORKBOOK_COMMIT outside a checkout", async () => {
    expect((await setUp({WORKBOOK_COMMIT: "abc123"}).capture()).info.commit).toBe("abc123");
  });

  test("has counters for its named cells: main kernels flushed, combines not, and clocks untouched", async () => {
    const {capture, calls} = setUp();
    const counters = cellsOf(await capture(), "dram_bytes").map(({name, params, rounds}) => [
      name,
      params.size,
      rounds.get(0)
    ]);
    expect(counters).toEqual([
      ["toy_fast", 1, 1000],
      ["toy_fast", 2, 1000],
      ["toy_combine", 1, 1000],
      ["toy_combine", 2, 1000]
    ]);
    expect(calls().filter((call) => call.startsWith("ncu"))).toEqual([
      expect.stringMatching(/--clock-control none --cache-control all .*toy_fast/),
      expect.stringMatching(/--clock-control none --cache-control none --kernel-name regex:\^\(toy_combine\)/)
    ]);
  });

  test("on a slice of a GPU is not stored under the whole card's name", async () => {
    const gpu = "Test GPU MIG 1g.10gb";
    expect((await setUp({FAKE_DEVICE: gpu}).capture({quick: true})).info.gpu).toBe(gpu);
  });

  test("asks sm_120 for its DRAM counters by the names that it has there", async () => {
    const {capture, calls} = setUp({FAKE_GPUS: IDLE_GPU.replace("9.0", "12.0")});
    await capture({where: {size: [1]}});
    const asked = new Set(
      calls()
        .join()
        .match(/dram__\w+/g)
    );
    expect([...asked]).toEqual(["dram__bytes_op_read", "dram__bytes_op_write"]);
  });

  test("records flags that nvcc takes from the environment, and reuses nothing compiled without them", async () => {
    const {capture, calls} = setUp();
    await capture({quick: true});
    vi.stubEnv("NVCC_APPEND_FLAGS", "-G -I/home/somebody/include");
    expect((await capture({quick: true})).info.flags).toMatch(/ -G -I~\/include$/);
    expect(calls().filter((call) => call.includes("-c kernels/second/toy.cu"))).toHaveLength(2);
  });

  test.each([
    [{FAKE_NCU: "missing"}, "ncu) is not installed"],
    [{FAKE_NCU: "no-driver"}, "failed to connect to the CUDA driver"],
    [{FAKE_NCU: "refused"}, "ERR_NVGPUCTRPERM"],
    [{FAKE_ARCHS: "sm_80 sm_90"}, "nvcc 13.0.1 cannot compile for sm_120"]
  ])("goes on under %j, and says what is missing", async (env, note) => {
    const run = await setUp(env).capture();
    expect(timedVariants(run)).toEqual(["slow", "fast"]);
    expect(run.notes.map(({text}) => text).join()).toContain(note);
  });

  test.each(["wrong-in-gate", "wrong-in-sweep"])(
    "stores the failure of a variant that is %s, and none of its times",
    async (mode) => {
      const {capture, stored} = setUp({FAKE_BENCH: mode});
      const run = await capture();
      expect(run.measurements.filter(({variant}) => variant === "fast")).toEqual([]);
      expect(timedVariants(run)).toEqual(["slow"]);
      expect(failuresOf(run)).toEqual([expect.stringContaining("fast failed its check")]);
      expect(await stored()).toEqual(["second"]);
    }
  );

  test("fails on a race that the sanitizer finds", async () => {
    expect(failuresOf(await setUp({FAKE_HAZARDS: "2"}).capture())).toEqual([expect.stringContaining("2 hazards")]);
  });

  test("holds only the selected cells, and a scratch one is not stored", async () => {
    const {capture, places} = setUp();
    const run = await capture({variants: ["fast"], where: {size: [2]}, scratch: true});
    expect(cellsOf(run, "duration").map(({variant, params}) => [variant, params])).toEqual([
      ["fast", {size: 2, unroll: 4}]
    ]);
    expect(run.checks.some(({stage}) => stage === "gate")).toBe(true);
    expect(existsSync(places.dataDir)).toBe(false);
    await expect(capture({variants: ["fastest"]})).rejects.toThrow(
      "second has no variant named fastest. It has slow, fast."
    );
    await expect(capture({where: {size: [9]}})).rejects.toThrow("Nothing in second fits");
  });

  test("against a git ref compiles that revision's source, and holds both times", async () => {
    const {capture, write, home} = setUp();
    const {git} = teamRepo(home);
    git("add", "kernels");
    git("commit", "-qm", "Start");
    write("kernels/second/toy.h", "// new\n");
    const run = await capture({against: "HEAD"});
    expect(run.info.against).toBe(git("rev-parse", "HEAD"));
    expect(cellsOf(run, "against_duration")).toHaveLength(4);
    await expect(capture({against: "--output=x"})).rejects.toThrow("that is no commit");

    write("kernels/second/toy.cu", "#error only in the old revision\n");
    git("commit", "-qam", "Break");
    write("kernels/second/toy.cu", TOY_KERNEL);
    await expect(capture({against: "HEAD"})).rejects.toThrow("only in the old revision");
  });
});

describe("a failure in the second finding keeps the first one's run, and leaves nothing half written", () => {
  test.each([
    ["crash", /while timing size=2: it crashed with SIGSEGV/],
    ["hang", /while timing size=2: it hung, and was ended/],
    [
      "out-of-memory",
      /while timing size=2: it exited with status 3:\nout of memory.*\nThe GPU has too little free memory/
    ],
    ["garbage", /printed a bad record/],
    ["compile", /Could not compile kernels\/second\/toy.cu for sm_90.*\n.*#error oops/],
    ["missing source", /kernels\/second\/toy.cu: second names it, but there is no such file/]
  ])("%s", async (mode, message) => {
    const {build, write, stored, places, home} = setUp({
      FAKE_BENCH: mode,
      ...(mode === "hang" && {WORKBOOK_TIMEOUT_S: "8"})
    });
    if (mode === "compile") write("kernels/second/toy.cu", `#error oops\n${TOY_KERNEL}`);
    if (mode === "missing source") {
      await build();
      rmSync(join(home, "kernels/second/toy.cu"));
    }
    await expect(build([])).rejects.toThrow(message);
    expect(await stored()).toEqual(["first"]);
    expect(readdirSync(places.dataDir)).toEqual(["runs"]);
  });
});
