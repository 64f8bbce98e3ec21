import {expect, test} from "vitest";
import {againstChanges} from "../../../src/core/compare/against.js";
import {runOf} from "../../support/runs.js";

const rounds = (value, count = 20) => Array.from({length: count}, (_, round) => value * (1 + round / 10)); // shared drift
const pair = (variant, now, count) => [
  {variant, samples: rounds(now, count)},
  {variant, samples: rounds(100, count), metric: "against_duration"}
];
const verdicts = (cells) => againstChanges(runOf(cells)).map(({variant, verdict}) => `${variant} ${verdict}`);

test("changes are judged within each round, the largest first", () => {
  expect(verdicts([...pair("a", 100.5), ...pair("b", 98), ...pair("c", 110), ...pair("d", 95, 2)])).toEqual([
    "c slower",
    "d inconclusive",
    "b faster",
    "a same"
  ]);
});

test("a change inside the run's own noise floor is no win", () => {
  expect(verdicts([...pair("a", 98), {variant: "a", samples: rounds(102), metric: "control_duration"}])).toEqual([
    "a same"
  ]);
});

test("a rate that fell is slower", () => {
  const cells = [
    ["output_tokens_per_s", 80],
    ["against_output_tokens_per_s", 100]
  ];
  const run = runOf(cells.map(([metric, value]) => ({variant: "a", metric, unit: "tokens/s", samples: rounds(value)})));
  expect(againstChanges(run)).toMatchObject([
    {metric: "output_tokens_per_s", estimate: expect.closeTo(0.8), verdict: "slower"}
  ]);
});
