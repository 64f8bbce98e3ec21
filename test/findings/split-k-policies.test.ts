import fc from "fast-check";
import {describe, expect, test} from "vitest";
import {REPORTED_SHAPE, REPORTED_SPLITS} from "../../src/core/gemm/shapes.js";
import {fitCosts, modelSplits, predictNs} from "../../src/findings/split-k-skip/cost-model.js";
import {isHeldOut, MAP_SHAPES} from "../../src/findings/split-k-skip/map.js";
import {candidateSplits, heuristicSplits, skipSplits} from "../../src/findings/split-k-skip/policies.js";
import {stepSavings} from "../../src/findings/split-k-skip/savings.js";

const whole = (min, max) => fc.integer({min, max});
const anyShape = fc.record({m: whole(1, 128), n: whole(1, 20_000), k: whole(1, 70_000)});

describe("the heuristic", () => {
  test.each([132, 188])("splits the reported shape in two on %i SMs, and not at all with narrower tiles", (sms) => {
    expect(heuristicSplits(REPORTED_SHAPE, sms)).toBe(REPORTED_SPLITS);
    expect(heuristicSplits(REPORTED_SHAPE, sms, {m: 32, n: 64, k: 128})).toBe(1);
  });

  test("steps down to a count that divides the K blocks", () => {
    // Four tiles: 25 splits wanted on 132 SMs and 36 on 188.
    const picks = (k) => [132, 188].map((sms) => heuristicSplits({m: 4, n: 512, k}, sms));
    expect([picks(128 * 128), picks(128 * 56), picks(128 * 37)]).toEqual([
      [16, 32],
      [14, 28],
      [1, 1]
    ]);
  });

  test("keeps the workspace within 32 MiB", () => {
    // One tile of 4 MiB.
    expect(heuristicSplits({m: 1024, n: 1024, k: 128 * 64}, 188, {m: 1024, n: 1024, k: 128})).toBe(8);
  });

  test("splits only where the tiles are fewer than half the SMs", () => {
    expect([65, 66].map((tiles) => heuristicSplits({m: 4, n: 128 * tiles, k: 1024}, 132))).toEqual([2, 1]);
  });

  test.each([84, 108, 132, 148, 188])("picks a split that the map times, on %i SMs", (sms) => {
    expect(MAP_SHAPES.filter((shape) => !candidateSplits(shape).includes(heuristicSplits(shape, sms)))).toEqual([]);
  });
});

test("the skip rule never splits up to M = 8, and is the heuristic above", () => {
  const rule = fc.property(anyShape, whole(1, 256), (shape, sms) => {
    expect(skipSplits(shape, sms)).toBe(shape.m <= 8 ? 1 : heuristicSplits(shape, sms));
  });
  fc.assert(rule, {seed: 1});
});

describe("the cost model", () => {
  const costs = {
    ...{launch: 1500, block: 320, wholeTile: 150, sharing: 0.8, weightMb: 550},
    ...{outputMb: 900, reduction: 2600, split: 35, workspaceMb: 300}
  };

  test("gives a case worked by hand", () => {
    // 16 CTAs of 8 blocks each, 4 × 4 × 512 floats of workspace, and 4 × 512 halves of output.
    const byHand = 1500 + 8 * 320 + 2600 + 4 * 35 + 0.032768 * 300 + 0.004096 * 900;
    expect(predictNs({...costs, weightMb: 0}, {m: 4, n: 512, k: 4096}, 4, 132)).toBeCloseTo(byHand, 6);
  });

  test("splits a long K, unless the reduction costs more than it could save", () => {
    const shape = {m: 4, n: 512, k: 16384};
    expect(modelSplits(shape, 132, costs)).toBeGreaterThan(8);
    expect(modelSplits(shape, 132, {...costs, reduction: 50_000})).toBe(1);
  });

  test("picks a split that any shape can take", () => {
    fc.assert(
      fc.property(anyShape, (shape) => modelSplits(shape, 132, costs) <= Math.ceil(shape.k / 128)),
      {seed: 1}
    );
  });

  test("fitted on half of the map, predicts the other half", () => {
    const timed = (shape) =>
      candidateSplits(shape).map((splits) => ({splits, ns: predictNs(costs, shape, splits, 188)}));
    const fitted = fitCosts(
      MAP_SHAPES.filter((shape) => !isHeldOut(shape)).map((shape) => ({shape, timed: timed(shape)})),
      188
    );
    const misses = MAP_SHAPES.filter(isHeldOut).flatMap((shape) =>
      timed(shape).map(({splits, ns}) => Math.abs(predictNs(fitted, shape, splits, 188) / ns - 1))
    );
    expect(misses.length).toBeGreaterThan(100);
    expect(Math.max(...misses)).toBeLessThan(0.03);
  });
});

describe("a step's savings", () => {
  test("are the report's 0.4 ms over 43 layers", () => {
    const {savedMsPerStep, tokensPerSAfter} = stepSavings({savedUsPerLayer: 9.2, layers: 43, tokensPerS: 50});
    expect(savedMsPerStep).toBeCloseTo(0.3956, 9);
    expect(tokensPerSAfter).toBeCloseTo(1000 / 19.6044, 9);
  });

  test("give no rate where they would take up the whole step", () => {
    expect(stepSavings({savedUsPerLayer: 20, layers: 125, tokensPerS: 400}).tokensPerSAfter).toBeNull();
  });
});
