import {range} from "d3-array";
import {randomExponential, randomLcg, randomLogNormal, randomNormal} from "d3-random";
import {describe, expect, test} from "vitest";
import {medianInterval, pairedRatio, roundKey} from "../../../src/core/statistics/statistics.js";

const TRIALS = 2000;

/** A process's luck, as the logarithm of a factor. Each has a median of 0. */
const LUCK = {
  normal: (random) => randomNormal.source(random)(0, 0.02),
  exponential: (random) => {
    const draw = randomExponential.source(random)(50);
    return () => draw() - Math.LN2 / 50;
  },
  "log-normal": (random) => {
    const draw = randomLogNormal.source(random)(0, 1);
    return () => 0.02 * (draw() - 1);
  },
  "two-valued": (random) => () => (random() < 0.5 ? -0.03 : 0.03),
  none: () => () => 0
};

function timer(luckOf, processes) {
  const random = randomLcg(1);
  const [luck, noise] = [luckOf(random), randomNormal.source(random)(0, 0.002)];
  const each = Math.ceil(20 / processes);
  return (ns) =>
    new Map(
      range(processes).flatMap((process) => {
        const own = luck();
        return range(each).map((round) => [roundKey(process, process * each + round), ns * Math.exp(own + noise())]);
      })
    );
}

function coverage(truth, estimate) {
  const covering = range(TRIALS).filter(() => {
    const {low, high} = estimate();
    return low <= truth && truth <= high;
  });
  return covering.length / TRIALS;
}

describe.each(Object.keys(LUCK))("with %s luck, the interval covers the truth at least 93% of the time", (name) => {
  test.each([3, 5, 10])("for a time from %i processes", (processes) => {
    const time = timer(LUCK[name], processes);
    // Three processes all fall on one side of a gap a quarter of the time, and no interval can know. So it is 75%,
    // give or take 1% over these trials.
    const least = name === "two-valued" && processes === 3 ? 0.72 : 0.93;
    expect(coverage(1000, () => medianInterval(time(1000)))).toBeGreaterThanOrEqual(least);
  });

  test("for a speed-up from 5 processes", () => {
    const time = timer(LUCK[name], 5);
    expect(coverage(1.3, () => pairedRatio(time(1300), time(1000)))).toBeGreaterThanOrEqual(0.93);
  });
});

test("the same rounds, taken for one process's, cover it far less often", () => {
  const time = timer(LUCK.normal, 5);
  expect(coverage(1000, () => medianInterval([...time(1000).values()]))).toBeLessThan(0.85);
});

test("three processes settle a clear effect", () => {
  const time = timer(LUCK.normal, 3);
  const lows = range(200).map(() => pairedRatio(time(1500), time(1000)).low);
  expect(Math.min(...lows)).toBeGreaterThan(1.2);
});
