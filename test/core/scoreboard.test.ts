import {expect, test} from "vitest";
import {judgeRun} from "../../src/core/claims/claims.js";
import {SCOREBOARD, scoreboardRows} from "../../src/core/scoreboard/scoreboard.js";
import {standingOf} from "../../src/core/scoreboard/standing.js";
import {LIBRARIES, peersAt, SUITES} from "../../src/core/scoreboard/suites.js";
import attentionPeers from "../../src/findings/attention-peers.js";
import splitKSkip from "../../src/findings/split-k-skip.js";
import {peersRun, rounds} from "../support/peers-run.js";

const [attention, bf16, fp8, wide, batch] = SUITES;
const H100 = {gpu: "NVIDIA H100 80GB HBM3"};
const twiceAsFast = () => ({ours: rounds(10_000), peer: rounds(20_000)});

test("the suites keep the names that users script against", () => {
  const gemm = [
    "1x8192x1024",
    "4x8192x1024",
    "8x8192x1024",
    "32x8192x1024",
    "4x1024x8192",
    "4x512x16384",
    "4x4096x4096"
  ];
  const names = (suites) => scoreboardRows(peersRun(suites, twiceAsFast)).map((r) => `${r.suite} ${r.shape} ${r.peer}`);
  expect(names([bf16, fp8])).toEqual(["bf16", "fp8"].flatMap((type) => gemm.map((s) => `gemm-${type} ${s} cublas`)));
  expect(names([attention]).filter((name) => name.endsWith("triton"))).toEqual(
    [
      ...["verify-l4096", "verify-l16384", "verify-l65536", "decode-h16-b64-l4096"],
      ...["decode-h64-b48-l2048", "decode-h64-b64-l2048", "decode-h64-b80-l2048", "decode-h64-b96-l2048"]
    ].map((shape) => `attention ${shape} triton`)
  );
});

test("the wide suite has twelve shapes, gemm-batch twelve in each type, and the libraries meet no tree mask", () => {
  expect([wide, batch].map(({name, shapes}) => [name, new Set(shapes.map((shape) => shape.name)).size])).toEqual([
    ["attention-wide", 12],
    ["gemm-batch", 24]
  ]);
  const met = [attention, wide].flatMap((suite) =>
    suite.shapes.filter((shape) => peersAt(suite, shape).includes("flashmla"))
  );
  expect(met).toHaveLength(8 + 12);
  expect(met.filter(({params}) => params.q > 1 && !params.causal)).toEqual([]);
});

test("against both libraries, each shape is judged by the faster one there, or by the one that the run has", () => {
  const times = (_, i) => ({ours: rounds(1), flashmla: rounds(i % 2 ? 4 : 9), flashinfer: rounds(i % 2 ? 9 : 1)});
  expect(standingOf(peersRun([wide], times), wide, ...LIBRARIES).mean.estimate).toBeCloseTo(2); // of 1 and 4
  const alone = peersRun([wide], (...shape) => ({...times(...shape), flashinfer: undefined}));
  expect(standingOf(alone, wide, ...LIBRARIES).mean.estimate).toBeCloseTo(6); // of 9 and 4
});

test("a run from before the libraries has no verdict on them", () => {
  const run = peersRun([attention], twiceAsFast, H100);
  const claims = attentionPeers.claims.filter(({id}) => id.endsWith("-libraries"));
  expect(claims.map((claim) => judgeRun(claim, run)[0].verdict)).toEqual(Array(5).fill("no-data"));
});

test("one shape lost to one library refutes the lead, and the conclusion gives the loss", () => {
  const run = peersRun([attention, wide], (suite, i) => ({
    ours: rounds(10),
    flashmla: rounds(20),
    flashinfer: rounds(suite === wide && i === 3 ? 8 : 30)
  }));
  const judgements = attentionPeers.claims.flatMap((claim) => judgeRun(claim, run));
  const {readings} = judgements.find(({claim}) => claim === "faster-than-libraries");
  expect(readings).toHaveLength(20);
  expect(readings.filter(({verdict}) => verdict === "refuted").map(({label}) => label)).toEqual([wide.shapes[3].name]);
  expect(attentionPeers.conclusion(judgements)).toContain("between 25% slower and 2.00× faster");
});

test.for(SUITES)("a finding times both sides of $name together, at every shape", (suite) => {
  const {finding, ours, shapes} = suite;
  const {sweep} = [attentionPeers, splitKSkip].find(({slug}) => slug === finding).experiment;
  for (const shape of shapes) {
    const [{params}, peers] = [shape, peersAt(suite, shape)];
    const jobs = expect.arrayContaining([ours, ...peers].map((variant) => expect.objectContaining({variant})));
    expect(sweep).toContainEqual(expect.objectContaining({params, jobs}));
  }
});

test("a row has both medians, the floor at the run's bandwidth, and the ratio of paired rounds", () => {
  // The medians are 4 and 8, but in most rounds the peer takes three times as long.
  const run = peersRun([attention], () => ({ours: [1, 2, 4, 4, 4, 9, 9], peer: [3, 6, 8, 8, 12, 27, 27]}));
  const row = scoreboardRows(run)[1];
  expect(row).toEqual({
    ...{run_id: run.info.run_id, gpu: "Test GPU", suite: "attention", shape: "verify-l16384", peer: "triton"},
    ...{ours_ns: 4, peer_ns: 8, floor_ns: 10_000, speedup: 3, speedup_low: 2, speedup_high: 3},
    ...{bytes: 2e7, flops: 2e7 * 2 * 72}
  });
  expect(Object.keys(row)).toEqual(Object.keys(SCOREBOARD.columns));
});

test("a side that was not timed leaves nulls, and a shape with neither has no row", () => {
  const run = peersRun([attention], (_, i) => [{ours: rounds(7)}, {peer: rounds(9)}][i] ?? {});
  expect(scoreboardRows(run).filter(({peer}) => peer === "triton")).toMatchObject([
    {ours_ns: 7, peer: "triton", peer_ns: null, floor_ns: 5000, speedup: null},
    {ours_ns: null, peer_ns: 9, floor_ns: 10_000, speedup: null}
  ]);
});

test("another finding's run is not on the scoreboard, though it times the same kernel", () => {
  expect(scoreboardRows(peersRun([attention], twiceAsFast, {experiment: "block-h"}))).toEqual([]);
});

test("a standing counts wins and losses by their intervals, and takes the geometric mean", () => {
  const peer = [rounds(8), rounds(4), rounds(0.5), rounds(1), rounds(2), rounds(2), rounds(2)];
  const run = peersRun([bf16], (_, i) => ({ours: rounds(1), peer: peer[i]}));
  const {mean, worst, ...counts} = standingOf(run, bf16, "cublas");
  expect(counts).toEqual({compared: 7, wins: 5, losses: 1, target: undefined});
  expect(mean.estimate).toBeCloseTo(2); // the product is 2⁷
  expect(worst).toMatchObject({label: "8x8192x1024", estimate: 0.5});
});

test("part of a suite has no mean, and cannot meet its target", () => {
  const run = peersRun([bf16], (_, i) => (i > 0 ? twiceAsFast() : {}), H100);
  expect(standingOf(run, bf16, "cublas")).toMatchObject({compared: 6, mean: undefined, target: "inconclusive"});
});

test.for([
  [[1.2, 1.2], "supported"],
  [[0.96, 2], "refuted"],
  [[1.05, 1.05], "refuted"]
])("on an H100, GEMM speed-ups of %j judge both the worst shape and the mean", ([[first, rest], verdict]) => {
  const run = peersRun([fp8], (_, i) => ({ours: rounds(1), peer: rounds(i === 0 ? first : rest)}), H100);
  expect(standingOf(run, fp8, "cublas").target).toBe(verdict);
});

test("only an H100 can meet the H100's times, and the scaled ones follow the run's bandwidth", () => {
  const verdicts = (share, details) => {
    const run = peersRun(
      [attention],
      ({shapes}, i) => ({ours: rounds(share * (shapes[i].target?.mustNs ?? 1))}),
      details
    );
    const judged = ["meets-h100-targets", "meets-scaled-targets"].map((id) => {
      const claim = attentionPeers.claims.find((each) => each.id === id);
      return judgeRun(claim, run)[0].verdict;
    });
    return [...judged, standingOf(run, attention, "triton").target];
  };
  expect(verdicts(0.9, H100)).toEqual(["supported", "supported", "supported"]);
  expect(verdicts(0.9, {gpu: "NVIDIA H200"})).toEqual(["no-data", "supported", undefined]);
  // This GPU reads 2 TB/s where the targets' read 3.16, so it is allowed 1.58 times as long.
  expect(verdicts(1.55, H100)).toEqual(["refuted", "supported", "refuted"]);
  expect(verdicts(1.6, H100)[1]).toBe("refuted");
});
