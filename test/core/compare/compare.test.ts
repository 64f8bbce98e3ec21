import {range} from "d3-array";
import {randomLcg, randomNormal} from "d3-random";
import {expect, test} from "vitest";
import {atMost, exact} from "../../../src/core/claims/claims.js";
import {compareRuns} from "../../../src/core/compare/changes.js";
import {changedCounters, compare, notableChanges} from "../../../src/core/compare/comparison.js";
import {comparisonMarkdown} from "../../../src/core/compare/markdown.js";
import {cellValue} from "../../../src/core/runs/cells.js";
import {runOf} from "../../support/runs.js";

/** Two runs of 20 samples a cell. In B, the first `slowed` cells take 5% longer, and all drift together. */
function simulate(seed, {unchanged = 200, slowed = 0, drift = 1, noise = 0.02}) {
  const normal = randomNormal.source(randomLcg(seed))();
  const run = (scale) =>
    runOf(
      range(slowed + unchanged).map((cell) => ({
        params: {cell},
        samples: range(20).map(() => 1000 * (cell + 1) * scale(cell) * (1 + noise * normal()))
      }))
    );
  const changes = compareRuns(
    run(() => 1),
    run((cell) => drift * (cell < slowed ? 1.05 : 1))
  );
  const planted = ({params}) => JSON.parse(params).cell < slowed;
  return {
    changes,
    found: changes.filter((change) => planted(change) && change.verdict === "worse").length,
    falseAlarms: changes.filter((change) => !planted(change) && ["better", "worse"].includes(change.verdict)).length
  };
}

test.each([{}, {slowed: 1}, {slowed: 10}, {slowed: 10, drift: 1.015}, {noise: 0.1}, {slowed: 30, unchanged: 0}])(
  "with %j, at most two false alarms are raised and every slowdown of 5 percent is found",
  (conditions) => {
    for (const seed of range(1, 6)) {
      const {found, falseAlarms} = simulate(seed, conditions);
      expect(falseAlarms).toBeLessThanOrEqual(2);
      expect(found).toBe(conditions.slowed ?? 0);
    }
  }
);

test("the largest changes come first, and unchanged cells are called the same", () => {
  const {changes} = simulate(1, {slowed: 3});
  expect(changes.slice(0, 3).map(({verdict}) => verdict)).toEqual(["worse", "worse", "worse"]);
  expect(changes.filter(({verdict}) => verdict === "same").length).toBeGreaterThan(195);
});

const steady = (value) => range(20).map((round) => value + round / 100);

test("a higher rate is better, one sample has no interval, and a lone cell says which run has it", () => {
  const rate = {variant: "rate", metric: "output_tokens_per_s", unit: "tok/s"};
  const a = runOf([
    {...rate, samples: steady(100)},
    {variant: "once", samples: [10]},
    {variant: "old", samples: [1]}
  ]);
  const b = runOf([
    {...rate, samples: steady(200)},
    {variant: "once", samples: [15]},
    {variant: "new", samples: [1]}
  ]);
  expect(notableChanges(compareRuns(a, b)).map(({variant}) => variant)).toEqual(["rate", "once"]);
  expect(compareRuns(a, b)).toMatchObject([
    {variant: "rate", verdict: "better", ratio: expect.closeTo(2, 2)},
    {variant: "once", verdict: "inconclusive", ratio: 1.5, low: null, high: null},
    {variant: "old", verdict: "only-a", ratio: null},
    {variant: "new", verdict: "only-b", ratio: null}
  ]);
});

test("a comparison names changed counters, flipped verdicts and a different GPU or method, and names stay text", () => {
  const name = "<b>x</b> | [y](z) @all";
  const cells = (scale) => [
    {name, samples: steady(100 * scale)},
    {metric: "dram_bytes", unit: "bytes", samples: [1000 * scale]}
  ];
  const claim = {id: "is-quick", bound: atMost(150), measured: (run) => [exact("", cellValue(run, "duration", {}))]};
  const comparison = compare(
    runOf(cells(1), {method: '{"timer":"graph"}'}),
    runOf(cells(2), {gpu: "Other GPU", method: '{"timer":"events"}'}),
    [claim]
  );
  expect(changedCounters(comparison.changes)).toMatchObject([{metric: "dram_bytes", ratio: 2}]);
  expect(comparison.verdicts).toMatchObject([{a: "supported", b: "refuted"}]);
  expect(comparison.warnings).toEqual([
    expect.stringContaining("GPUs differ"),
    expect.stringContaining("methods differ")
  ]);
  expect(comparison.setup.map(({what}) => what)).toEqual(["GPU", "Method: timer"]);
  expect(comparisonMarkdown(comparison)).toContain(
    String.raw`| \<b\>x\</b\> \| \[y\](z) \@all | only | duration | 100 ns | 200 ns |`
  );
});

test("a few kB of a job's traffic, or a trace of a stall, is no changed counter", () => {
  const run = (main, combine, stall) =>
    runOf([
      {name: "main", metric: "dram_bytes", unit: "bytes", samples: [main]},
      {name: "combine", metric: "dram_bytes", unit: "bytes", samples: [combine]},
      {name: "main", metric: "stall_wait", unit: "warps/issue", samples: [stall]}
    ]);
  const changed = (b) =>
    changedCounters(compareRuns(run(1e8, 512, 0.12), b)).map(({name, metric}) => `${name} ${metric}`);
  expect(changed(run(1e8, 44_000, 0.15))).toEqual([]);
  expect(changed(run(1.1e8, 2e6, 0.5))).toEqual(["combine dram_bytes", "main stall_wait", "main dram_bytes"]);
});
