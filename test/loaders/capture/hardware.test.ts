// Hosts with several GPUs, slices of one, and kernels for one architecture.

import {chmodSync} from "node:fs";
import {join} from "node:path";
import {afterEach, describe, expect, test, vi} from "vitest";
import {archOn, archsOf} from "../../../loaders/capture/cuda/targets.js";
import {captureAnew, refresh} from "../../../loaders/capture/fresh.js";
import {listGpus} from "../../../loaders/capture/hosts/gpu.js";
import {holdGpu} from "../../../loaders/capture/hosts/gpu-lock.js";
import {wordsOf} from "../../../loaders/capture/hosts/slurm-connection.js";
import {rowsOf} from "../../../loaders/capture/rows.js";
import {loadFindings} from "../../../loaders/findings.js";
import {listRuns} from "../../../loaders/store/read.js";
import {occupancy} from "../../../src/core/models/occupancy.js";
import {silentLog} from "../../support/command.js";
import {commandWorkbook, SOUND} from "../../support/command-workbook.js";
import {contextOf, IDLE_GPU, toyWorkbook} from "../../support/toy-workbook.js";

afterEach(() => vi.unstubAllEnvs());

const GPUS = ["a", "b", "c"].map((id, index) => `${index}, GPU-${id}, 12.0, 580.1, 0, Test GPU`).join("\n");

/** Each finding notes its GPU, then runs `lines`. */
function setUp(lines, variables = {}) {
  const toy = commandWorkbook(['echo "on $CUDA_VISIBLE_DEVICES" >>"$FAKE_LOG"', ...lines, ...SOUND.slice(1)]);
  const context = contextOf(toy, {FAKE_GPUS: GPUS, WORKBOOK_TIMEOUT_S: "30", ...variables});
  const capture = (slugs, options = {}) =>
    captureAnew(
      context,
      slugs.map((slug) => ({...toy.finding, slug})),
      options
    );
  const used = () => toy.calls().flatMap((call) => (call.startsWith("on ") ? call.slice(3) : []));
  return {...toy, context, capture, used};
}

/** Ends only if two run at once. */
const MEET = 'until [ "$(grep -c ^on "$FAKE_LOG")" -ge 2 ]; do sleep 0.05; done';

describe("on several GPUs", () => {
  test("two captures into one data folder run at once, each on its own", async () => {
    const {capture, used} = setUp([MEET]);
    await Promise.all([capture(["one"]), capture(["two"])]);
    expect(used().sort()).toEqual(["GPU-a", "GPU-b"]);
  });

  test("--jobs spreads findings over the idle ones, never two on one, and keeps their order", async () => {
    const alone = (line) => `${line} "$WORKBOOK_ROOT/$CUDA_VISIBLE_DEVICES" || exit 9`;
    const {capture, context, used} = setUp([alone("mkdir"), MEET, alone("rmdir")], {FAKE_BUSY: "GPU-a"});
    const slugs = ["one", "two", "three", "four"];
    expect((await capture(slugs, {jobs: 8})).map(({info}) => info.experiment)).toEqual(slugs);
    expect(new Set(used())).toEqual(new Set(["GPU-b", "GPU-c"]));
    expect(context.log.lines.join()).not.toContain("another capture");
  });

  test("a finding that fails does not stop the others", async () => {
    const {capture, places} = setUp(['case "$WORKBOOK_PLAN" in *one.json) exit 5 ;; esac']);
    await expect(capture(["one", "two", "three"], {jobs: 2})).rejects.toThrow("status 5");
    expect((await listRuns(places.dataDir, silentLog())).map(({experiment}) => experiment).sort()).toEqual([
      "three",
      "two"
    ]);
  });

  test("a capture moves on when other work takes its GPU", async () => {
    const {capture, used} = setUp([], {FAKE_BUSY: "GPU-a", FAKE_BUSY_AFTER: "^on"});
    await capture(["one", "two"]);
    expect(used()).toEqual(["GPU-a", "GPU-b"]);
  });

  test("a capture waits for the one that it names, and a build does not wait", async () => {
    const {capture, context, finding, used} = setUp([], {CUDA_VISIBLE_DEVICES: "1"});
    const held = await holdGpu(context.host, context.log);
    expect(await refresh(context, [finding])).toEqual([]);
    const waiting = capture(["one"], {device: 1});
    await vi.waitUntil(() => context.log.lines.join().includes("Waiting for GPU 1"), {timeout: 30_000});
    expect(used()).toEqual([]);
    await held.release();
    await waiting;
    expect(used()).toEqual(["GPU-b"]);
  });
});

describe("a MIG slice", () => {
  test("stands in its card's place, and can be named", async () => {
    const {context, write, home} = setUp([]);
    const slice = (n) => `  MIG 1g.10gb     Device  ${n}: (UUID: MIG-${n}0)`;
    const listing = ["GPU 0: Test GPU (UUID: GPU-a)", slice(0), slice(1), "GPU 1: Test GPU (UUID: GPU-b)"];
    write(
      "bin/nvidia-smi",
      `#!/bin/sh\n[ "$1" = -L ] && echo '${listing.join("\n")}' && exit\nPATH=\${PATH#*:} exec nvidia-smi "$@"`
    );
    chmodSync(join(home, "bin/nvidia-smi"), 0o755);
    vi.stubEnv("PATH", `${home}/bin:${process.env.PATH}`);
    const visible = async (variable) => {
      vi.stubEnv("CUDA_VISIBLE_DEVICES", variable);
      return (await listGpus(context.host)).map(({uuid, name}) => `${uuid} ${name}`);
    };
    expect(await visible("0,1")).toEqual(["MIG-00 Test GPU MIG 1g.10gb", "GPU-b Test GPU"]);
    expect(await visible("MIG-10")).toEqual(["MIG-10 Test GPU MIG 1g.10gb"]);
  });

  test("has runs that are fresh", async () => {
    const device = {type: "device", gpu: "Test GPU MIG 1g.10gb", arch: "sm_120", sms: 1, l2_bytes: 1};
    const {context, finding} = setUp([`echo '${JSON.stringify(device)}'`]);
    expect([(await refresh(context, [finding])).length, await refresh(context, [finding])]).toEqual([1, []]);
  });
});

describe("a finding's architectures", () => {
  test.each([
    [undefined, ["sm_80", "sm_90", "sm_120"], ["sm_89", "sm_120"]],
    [["sm_86"], ["sm_80", "sm_90", "sm_120", "sm_86"], ["sm_89", "sm_120"]],
    [["sm_120"], ["sm_120"], [undefined, "sm_120"]],
    [
      ["sm_120", "sm_100a", "sm_120a"],
      ["sm_120", "sm_100a", "sm_120a"],
      [undefined, "sm_120a"]
    ]
  ])("%j", (archs, compiled, onGpus) => {
    expect([archsOf({archs}), ["sm_89", "sm_120"].map((arch) => archOn({archs}, arch))]).toEqual([compiled, onGpus]);
  });

  test("are all that it is built for, and another GPU gives compiled evidence with the reason", async () => {
    const toy = toyWorkbook();
    const context = contextOf(toy, {FAKE_GPUS: `${IDLE_GPU}\n1, GPU-b, 12.0, 580.1, 0, Blackwell`});
    const [first] = await loadFindings(toy.places, ["first"]);
    const finding = {...first, experiment: {...first.experiment, archs: ["sm_120a"]}};
    const [run] = await captureAnew(context, [finding], {quick: true});
    expect([run.info, ...run.resources]).toMatchObject([{arch: "sm_120"}, {arch: "sm_120a", runtime_ctas_per_sm: 12}]);
    const [untimed] = await captureAnew(context, [finding], {device: 0});
    expect([untimed.info.kind, untimed.notes[0].text]).toEqual([
      "compiled",
      "These kernels are for sm_120a, and the Test GPU is sm_90."
    ]);
    expect(
      new Set(
        toy
          .calls()
          .join()
          .match(/(?<=sm_|compute_)\w+/g)
      )
    ).toEqual(new Set(["120a"]));
    expect(occupancy("sm_120a", {threads: 128, registers: 40, smemBytes: 512}).ctasPerSm).toBe(12);
  });

  test("that it does not name cost only a note where they fail", async () => {
    const toy = toyWorkbook({FAKE_GPUS: GPUS, FAKE_REFUSE: "compute_80"});
    const context = contextOf(toy);
    const [first] = await loadFindings(toy.places, ["first"]);
    const finding = (archs) => ({...first, experiment: {...first.experiment, archs, sanitize: false}});
    const [run] = await captureAnew(context, [finding()], {});
    expect(run.notes).toContainEqual(
      expect.objectContaining({topic: "sm_80", text: expect.stringContaining("toy.cu")})
    );
    await expect(captureAnew(context, [finding(["sm_80", "sm_120"])], {})).rejects.toThrow("toy.cu for sm_80");
  });
});

test.each([
  [32, []],
  [1024, [expect.stringContaining("ticks every 1,024 ns")]]
])("timelines from a timer that ticks every %i ns", (tick, notes) => {
  const cta = Array.from({length: 40}, (_, i) => i);
  const stamps = {start_ns: cta.map((i) => tick * i), end_ns: cta.map((i) => tick * (i + 3))};
  const rows = rowsOf("toy", [{type: "timeline", name: "k", variant: "v", params: {}, cta, sm: cta, ...stamps}]);
  expect(rows.notes.map(({text}) => text)).toEqual(notes);
});

test("srun's arguments are split at spaces and quotes, and nothing is expanded", () => {
  expect(wordsOf(` -p gpu  --comment="it's $HOME" -C 'a|b' *`)).toEqual([
    "-p",
    "gpu",
    "--comment=it's $HOME",
    "-C",
    "a|b",
    "*"
  ]);
  expect(() => wordsOf("-C 'a")).toThrow("a quote is not closed");
});
