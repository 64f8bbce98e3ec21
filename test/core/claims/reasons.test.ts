import {describe, expect, test} from "vitest";
import {atLeast, fromRounds, judgeRun} from "../../../src/core/claims/claims.js";
import {counterReading} from "../../../src/core/claims/counters.js";
import {runOf} from "../../support/runs.js";

const judge = (measured, run = runOf()) => judgeRun({id: "x", unit: "×", bound: atLeast(1.8), measured}, run)[0];

describe("a counter's ratio against a bound of 1.8", () => {
  test.each([
    ["l2_bytes", [165], "inconclusive"],
    ["l2_bytes", [181], "inconclusive"],
    ["l2_bytes", [100], "refuted"],
    ["l2_bytes", [300], "supported"],
    ["load_instructions", [181], "supported"],
    ["l2_bytes", [190, 191, 192], "supported"],
    ["l2_bytes", [170, 190, 200], "inconclusive"]
  ])("%s, read as %j over 100, is %s", (metric, samples, verdict) => {
    const run = runOf([
      {variant: "a", metric, samples},
      {variant: "b", metric, samples: samples.map(() => 100)}
    ]);
    const take = () => [counterReading("", run, {metric, variant: "a"}, {metric, variant: "b"})];
    expect(judge(take, run).verdict).toBe(verdict);
  });
});

const reading = (label, low, high) => fromRounds(label, {estimate: 2, low, high});
const failed = {checks: [{variant: "fast", passed: false, planted: false}]};

test.each([
  [[reading("batch 8", 1.7, 2.1)], {}, /interval crosses the bound.*batch 8/],
  [[reading("batch 8", null, null)], {}, /Too few samples/],
  [[reading("batch 8", 1.9, 2.1), fromRounds("batch 16", undefined)], {}, /none for batch 16/],
  [[], {}, /holds nothing that the claim reads/],
  [[], failed, /correctness check failed for fast/]
])("an open verdict says why (%#)", (readings, evidence, reason) => {
  expect(judge(() => readings, runOf([], {}, evidence)).reason).toMatch(reason);
});

test("a settled verdict needs no reason", () => {
  expect(judge(() => [reading("", 1.9, 2.1)]).reason).toBeNull();
});
