import {readFileSync} from "node:fs";
import {join} from "node:path";
import {afterEach, expect, test, vi} from "vitest";
import {captureAnew, refresh} from "../../../loaders/capture/fresh.js";
import {failuresOf} from "../../../loaders/capture/report.js";
import {listRuns} from "../../../loaders/store/read.js";
import {parseRecord} from "../../../src/core/formats/records.js";
import {cellValue} from "../../../src/core/runs/cells.js";
import {check, commandWorkbook, DEVICE, SOUND, times} from "../../support/command-workbook.js";
import {PACKAGE_DIR} from "../../support/folders.js";
import {contextOf, IDLE_GPU, withoutNvcc} from "../../support/toy-workbook.js";

afterEach(() => vi.unstubAllEnvs());

function setUp(lines, options) {
  const toy = commandWorkbook(lines, options);
  const context = withoutNvcc(contextOf(toy));
  return {
    ...toy,
    log: context.log,
    capture: async (selection = {}) => (await captureAnew(context, [toy.finding], selection))[0],
    build: () => refresh(context, [toy.finding]),
    stored: () => listRuns(toy.places.dataDir, context.log)
  };
}

const timed = (run) => [...new Set(run.measurements.map(({variant}) => variant))];

test("a command's records become a run, with no nvcc and no GPU, and its other output is passed over", async () => {
  const {capture, stored} = setUp(["echo warming up", ...SOUND], {command: {version: ["echo", "Toy", "1.0"]}});
  const run = await capture();
  expect(cellValue(run, "duration", {variant: "fast"})).toBe(1009.5);
  expect(await stored()).toMatchObject([
    {kind: "measured", gpu: "Test CPU", compiler: "Toy 1.0", flags: "sh kernels/own/bench.sh", method: null}
  ]);
});

test("the command is given the plan, gate first, and the GPU that was chosen", async () => {
  const {capture, home} = setUp(['cp "$WORKBOOK_PLAN" "$WORKBOOK_ROOT/$CUDA_VISIBLE_DEVICES"', ...SOUND.slice(1)]);
  vi.stubEnv("FAKE_GPUS", IDLE_GPU);
  expect((await capture()).info).toMatchObject({gpu: "Test GPU", arch: "sm_90", driver: "580.1"});
  expect(JSON.parse(readFileSync(join(home, "src", "GPU-aaaa"), "utf8"))).toMatchObject({
    method: {rounds: 20},
    steps: ["check", "time"].map((action) => ({action, shape: {size: 1}, jobs: [{variant: "slow"}, {variant: "fast"}]}))
  });
});

test.each([0, 1])("a variant that fails a check after it was timed has no timings (status %i)", async (status) => {
  const run = await setUp([...SOUND, check("fast", {size: 2, passed: false}), `exit ${status}`]).capture();
  expect(timed(run)).toEqual(["slow"]);
  expect(failuresOf(run)).toEqual([expect.stringMatching(/^fast failed its check/)]);
});

test("a filtered run holds only what was asked for, though the command ignores the plan", async () => {
  const run = await setUp(SOUND).capture({variants: ["fast"]});
  expect([run.info.scope, ...timed(run)]).toEqual(["filtered", "fast"]);
});

const FIRST_STEP = `echo '{"type": "step", "index": 0}'`;

test.each([
  ["times with no check", [DEVICE, times("fast", 1)], /timed fast, but printed no check/],
  ["a crash", [...SOUND, "echo Traceback >&2", "exit 1"], /status 1:\nTraceback/],
  ["a crash after a failed check", [DEVICE, FIRST_STEP, check("fast", {passed: false}), "exit 1"], /stopped/],
  ["a bad record", [`echo '{"type": "measurement"}'`], /bench.sh printed a bad record/],
  ["a time of zero", [DEVICE, check("fast"), times("fast", 0)], /not above 0/],
  ["a cell timed twice", [...SOUND, times("fast", 5)], /twice/],
  ["no record", ["echo 12 ms"], /printed no check and no measurement/],
  ["no device", SOUND.slice(1), /nothing says what it ran on/]
])("%s stops the capture, and stores nothing", async (_, lines, message) => {
  const {capture, stored} = setUp(lines);
  await expect(capture()).rejects.toThrow(message);
  expect(await stored()).toEqual([]);
});

test("a build runs it on a GPU, once for each text and version, and skips it where it cannot run", async () => {
  const {build, write, log} = setUp(SOUND.slice(1), {command: {version: ["printenv", "TOY_VERSION"]}});
  const captures = async (variables) => {
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
    return (await build()).length;
  };
  expect(await captures({})).toBe(0);
  expect(await captures({FAKE_GPUS: IDLE_GPU})).toBe(0);
  expect(log.lines.at(-1)).toMatch(/own: skipped. Could not ask printenv for its version/);
  expect([await captures({TOY_VERSION: "1"}), await captures({}), await captures({TOY_VERSION: "2"})]).toEqual([
    1, 0, 1
  ]);
  write("kernels/own/bench.sh", [...SOUND.slice(1), "# edited"].join("\n"));
  expect(await captures({})).toBe(1);
});

test("the guide shows a valid record of every type, and the example as it is", () => {
  const read = (path) => readFileSync(join(PACKAGE_DIR, path), "utf8");
  const guide = read("src/guide/records.md");
  const shown = guide.match(/^\{"type".*/gm).map((line) => parseRecord("records.md", line).type);
  const types = [...read("src/core/formats/records.ts").matchAll(/ record\("(\w+)"/gm)].map(([, type]) => type);
  expect(new Set(shown)).toEqual(new Set(types));
  expect(read("src/guide/python.md")).toContain(read("loaders/scaffold/templates/python/kernels/bench.py"));
});
