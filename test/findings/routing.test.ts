import {cross, mean, range, sum, variance} from "d3-array";
import fc from "fast-check";
import {describe, expect, test} from "vitest";
import {PLACEMENTS, routeSteps, shareInterval, simulate} from "../../src/findings/bottleneck-shift/routing.js";
import {
  anyIdleChance,
  idleChance,
  loadChances,
  meanExpertsUsed
} from "../../src/findings/bottleneck-shift/routing-odds.js";

const KIMI = {experts: 384, topK: 8, tokens: 9, gpus: 8};
const UNIFORM = {skew: 0, placement: "spread", seed: 1};
const SEEDED = {seed: 1, numRuns: 60};

const layers = fc
  .record({
    gpus: fc.integer({min: 1, max: 32}),
    own: fc.integer({min: 1, max: 16}),
    topK: fc.integer({min: 1, max: 16}),
    tokens: fc.integer({min: 1, max: 12})
  })
  .map(({gpus, own, topK, tokens}) => ({gpus, tokens, experts: gpus * own, topK: Math.min(topK, gpus * own)}));
const routings = fc
  .tuple(layers, fc.double({min: 0, max: 3, noNaN: true}), fc.constantFrom(...PLACEMENTS), fc.integer())
  .map(([layer, skew, placement, seed]) => ({...layer, skew, placement, seed}));

const shareOf = (items, holds) => items.filter(holds).length / items.length;

/** Four standard errors, so that no seed is a lucky one. */
function expectShare(seen, chance, trials) {
  expect(Math.abs(seen - chance)).toBeLessThanOrEqual(4 * Math.sqrt((chance * (1 - chance)) / trials) + 1 / trials);
}

describe("the closed form", () => {
  test("agrees with counting every way to route three tokens to two of six experts on three GPUs", () => {
    const layer = {experts: 6, topK: 2, tokens: 3, gpus: 3};
    const pairs = cross(range(6), range(6)).filter(([a, b]) => a < b);
    const ways = cross(pairs, pairs, pairs).map((tokens) => tokens.flat());
    const loadOf = (picks, gpu) => picks.filter((expert) => expert >> 1 === gpu).length;
    const counted = range(7).map((load) => shareOf(ways, (picks) => loadOf(picks, 0) === load));
    expect(loadChances(layer)).toEqual(counted.map((chance) => expect.closeTo(chance, 12)));
    expect(idleChance(layer)).toBeCloseTo(counted[0], 12);
    expect(anyIdleChance(layer)).toBeCloseTo(
      shareOf(ways, (picks) => range(3).some((gpu) => loadOf(picks, gpu) === 0)),
      12
    );
    expect(meanExpertsUsed(layer)).toBeCloseTo(
      mean(ways, (picks) => new Set(picks).size),
      12
    );
  });

  test("gives one token a hit on every GPU in 48^8 of the C(384, 8) ways", () => {
    const ways = range(8).reduce((product, i) => (product * BigInt(384 - i)) / BigInt(i + 1), 1n);
    expect(anyIdleChance({...KIMI, tokens: 1})).toBeCloseTo(1 - 48 ** 8 / Number(ways), 12);
  });

  test("is a distribution with the hypergeometric's mean and variance, and bounds the chance of any idle GPU", () => {
    fc.assert(
      fc.property(layers, (layer) => {
        const {experts, topK, tokens, gpus} = layer;
        const chances = loadChances(layer);
        const centre = (tokens * topK) / gpus;
        const spread = centre * (1 - 1 / gpus) * ((experts - topK) / Math.max(1, experts - 1));
        expect(sum(chances)).toBeCloseTo(1, 9);
        expect(sum(chances, (chance, load) => chance * load)).toBeCloseTo(centre, 8);
        expect(sum(chances, (chance, load) => chance * (load - centre) ** 2)).toBeCloseTo(spread, 7);
        expect(anyIdleChance(layer)).toBeGreaterThanOrEqual(chances[0] - 1e-6);
        expect(anyIdleChance(layer)).toBeLessThanOrEqual(gpus * chances[0] + 1e-6);
        if (tokens * topK < gpus) expect(anyIdleChance(layer)).toBeCloseTo(1, 5);
      }),
      SEEDED
    );
  });
});

describe("the simulation", () => {
  test("gives a seed the same steps in every release, since links name seeds", () => {
    const routing = {experts: 16, topK: 3, tokens: 2, gpus: 4, skew: 1, placement: "spread", seed: 7};
    expect([...routeSteps(routing, 2)]).toEqual([
      [4, 10, 11, 0, 8, 9],
      [4, 1, 10, 0, 2, 3]
    ]);
  });

  const STEPS = 20_000;

  test.each([KIMI, {experts: 16, topK: 8, tokens: 2, gpus: 4}, {experts: 64, topK: 2, tokens: 9, gpus: 8}])(
    "agrees with the closed form for top $topK of $experts experts",
    (layer) => {
      const {loads, anyIdle, expertsUsed} = simulate({...layer, ...UNIFORM}, STEPS);
      for (const gpu of [0, layer.gpus - 1]) {
        for (const [load, chance] of loadChances(layer).entries()) {
          const seen = shareOf(loads, (step) => step[gpu] === load);
          expectShare(seen, chance, STEPS);
        }
      }
      expectShare(anyIdle.estimate, anyIdleChance(layer), STEPS);
      expect(Math.abs(expertsUsed.estimate - meanExpertsUsed(layer))).toBeLessThan(expertsUsed.high - expertsUsed.low);
    }
  );

  test("is hypergeometric, not binomial: eight of sixteen experts give a variance of 0.8, not 1.5", () => {
    const {loads} = simulate({experts: 16, topK: 8, tokens: 1, gpus: 4, ...UNIFORM}, STEPS);
    expect(variance(loads, ([first]) => first)).toBeCloseTo(0.8, 1);
  });

  test("under skew, picks each further expert by its weight among those left", () => {
    const weights = [1, 1 / 2, 1 / 3, 1 / 4];
    const total = sum(weights);
    const inOrder = (a, b) => ((weights[a] / total) * weights[b]) / (total - weights[a]);
    const steps = [
      ...routeSteps({experts: 4, topK: 2, tokens: 1, gpus: 2, skew: 1, placement: "together", seed: 2}, STEPS)
    ];
    for (const [a, b] of cross(range(4), range(4)).filter(([a, b]) => a < b)) {
      const seen = shareOf(steps, (picks) => picks.includes(a) && picks.includes(b));
      expectShare(seen, inOrder(a, b) + inOrder(b, a), STEPS);
    }
  });

  test.each([
    ["together", (1 + 1 / 2) / (25 / 12)],
    ["spread", (1 + 1 / 3) / (25 / 12)]
  ])("gives the first GPU its experts' weight when the popular ones are %s", (placement, share) => {
    const {loads} = simulate({experts: 4, topK: 1, tokens: 1, gpus: 2, skew: 1, placement, seed: 3}, STEPS);
    const seen = mean(loads, ([first]) => first);
    expectShare(seen, share, STEPS);
  });

  test("sends each token to top-k distinct experts, and a GPU's load is that of its own experts", () => {
    fc.assert(
      fc.property(routings, (routing) => {
        const {experts, topK, tokens, gpus} = routing;
        const {loads, busiest} = simulate(routing, 5);
        const own = experts / gpus;
        for (const [step, picks] of [...routeSteps(routing, 5)].entries()) {
          const distinct = range(tokens).map((token) => new Set(picks.slice(token * topK, (token + 1) * topK)).size);
          expect(distinct).toEqual(range(tokens).map(() => topK));
          expect(sum(loads[step])).toBe(tokens * topK);
          expect(loads[step]).toEqual(range(gpus).map((gpu) => sum(picks, (pick) => Math.floor(pick / own) === gpu)));
        }
        expect(busiest.estimate).toBeGreaterThanOrEqual(1 - 1e-9);
        expect(busiest.estimate).toBeLessThanOrEqual(gpus + 1e-9);
      }),
      SEEDED
    );
  });

  test("repeats under one seed, however long it runs, and differs under another", () => {
    const loadsOf = (seed, steps) => simulate({...KIMI, ...UNIFORM, seed}, steps).loads;
    expect(loadsOf(7, 50).slice(0, 10)).toEqual(loadsOf(7, 10));
    expect(loadsOf(8, 10)).not.toEqual(loadsOf(7, 10));
  });

  test("gives Wilson's interval, also for an event that it never saw", () => {
    expect(shareInterval(5, 10)).toEqual({
      estimate: 0.5,
      low: expect.closeTo(0.2366, 4),
      high: expect.closeTo(0.7634, 4)
    });
    expect(shareInterval(0, 10)).toEqual({estimate: 0, low: 0, high: expect.closeTo(0.2775, 4)});
  });

  test.each([
    [{experts: 100}, /100 experts do not divide among 8 GPUs/],
    [{topK: 385}, /cannot choose 385 of 384/],
    [{tokens: 0}, /tokens must be a whole number/],
    [{gpus: 2.5}, /GPUs must be a whole number/],
    [{gpus: 64}, /at most 32 GPUs/],
    [{skew: Number.NaN}, /skew must lie between/],
    [{seed: Number.NaN}, /seed must be a whole number/]
  ])("refuses %o", (change, message) => {
    expect(() => simulate({...KIMI, ...UNIFORM, ...change}, 10)).toThrow(message);
  });
});
