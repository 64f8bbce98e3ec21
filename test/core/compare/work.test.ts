import {range} from "d3-array";
import {expect, test} from "vitest";
import {places} from "../../../loaders/places.js";
import {requireRun} from "../../../loaders/store/read.js";
import {atLeast, judgeImported, single} from "../../../src/core/claims/claims.js";
import {compareRuns} from "../../../src/core/compare/changes.js";
import {compare} from "../../../src/core/compare/comparison.js";
import {describeChange} from "../../../src/core/compare/markdown.js";
import {runOf} from "../../support/runs.js";

const steady = (value) => range(10).map((round) => value + round / 100);

test("a renamed kernel's threefold change shows under both names, with the registers that changed", async () => {
  const ids = ["20261225-080242-split-k-skip-010a", "20261225-093220-split-k-skip-3bf8"];
  const [a, b] = await Promise.all(ids.map((id) => requireRun(places().dataDir, id)));
  const {changes, resources, warnings} = compare(a, b, []);
  expect(describeChange(changes[0])).toMatchObject({
    kernel: "fused_fp8_more_rows → fused_fp8_staged_64",
    cell: "fused fp8=1 k=16384 m=128 n=8192",
    verdict: "better"
  });
  expect(changes[0].ratio).toBeCloseTo(1 / 3, 2);
  expect(resources).toContainEqual(expect.objectContaining({name: "split_k_bf16_n32", arch: "sm_90", a: 66, b: 97}));
  expect(warnings).toEqual([]);
});

test("cells do not pair where two kernels could be the renamed one", () => {
  const run = (...names) => runOf(names.map((name) => ({name, samples: steady(100)})));
  expect(compareRuns(run("old"), run("x", "y")).map(({verdict}) => verdict)).toEqual(["only-a", "only-b", "only-b"]);
});

test("profiles whose grids differ are compared by kernel and as wholes, under short names", () => {
  const name = `void ns::attention<${"cutlass::Shape<64, 128>, ".repeat(40)}true>(float const*, int)`;
  const profile = (grid_x, ns) =>
    runOf(
      [{name, variant: "", params: {grid_x}, samples: steady(ns)}],
      {kind: "imported"},
      {
        kernel_totals: [{name, launches: 10, total_duration_ns: 10 * ns}],
        launch_shapes: [{name, params: JSON.stringify({grid_x}), launches: 10}]
      }
    );
  const worse = compare(profile(64, 100), profile(128, 150), []).changes.filter(({verdict}) => verdict === "worse");
  expect(worse.map(({metric, ratio}) => `${metric} ${ratio.toFixed(2)}`).sort()).toEqual([
    ...Array(2).fill("duration_per_launch 1.50"),
    ...Array(2).fill("total_duration 1.50")
  ]);
  for (const change of worse) expect(describeChange(change).kernel.length).toBeLessThan(100);
});

test("more rounds are no other method", () => {
  const run = (rounds) => runOf([], {method: JSON.stringify({timer: "graph", rounds})});
  expect(compare(run(21), run(25), [])).toMatchObject({warnings: [], setup: [{what: "Method: rounds"}]});
});

test("a claim that one sweep a side settles is named beside the inconclusive cells", () => {
  const sweep = (value) =>
    runOf([{metric: "output_tokens_per_s", unit: "tok/s", samples: [value]}], {kind: "imported", label: `${value}`});
  const [a, b] = [sweep(100), sweep(120)];
  const claim = {id: "more-tokens", bound: atLeast(1.05), imported: () => [single("", 1.2)]};
  const {changes, warnings} = compare(a, b, [], judgeImported(claim, {a: [a], b: [b]}));
  expect(changes).toMatchObject([{verdict: "inconclusive", reason: expect.stringContaining("3 samples")}]);
  expect(warnings).toEqual([expect.stringMatching(/more-tokens is supported.*single readings/)]);
});

test("what --against took from an old revision is no cell of a comparison", () => {
  const rate = (metric) => ({metric, unit: "tokens/s", samples: steady(100)});
  const [plain, against] = [[], ["against_output_tokens_per_s"]].map((more) =>
    runOf(["output_tokens_per_s", ...more].map(rate))
  );
  expect(compareRuns(plain, against)).toMatchObject([{metric: "output_tokens_per_s", verdict: "same"}]);
});
