import fc from "fast-check";
import {expect, test} from "vitest";
import {dot, nonNegativeLeastSquares} from "../../../src/core/statistics/least-squares.js";

test("fits a line as the textbook formula does", () => {
  const [intercept, slope] = nonNegativeLeastSquares(
    [
      [1, 1, 1, 1],
      [1, 2, 3, 4]
    ],
    [6, 5, 7, 10]
  );
  expect(intercept).toBeCloseTo(3.5, 8);
  expect(slope).toBeCloseTo(1.4, 8);
});

test("no weight can move, without going below zero, to a better fit", () => {
  const column = fc.array(fc.integer({min: 0, max: 20}), {minLength: 8, maxLength: 8});
  fc.assert(
    fc.property(fc.array(column, {minLength: 1, maxLength: 4}), column, (columns, target) => {
      const weights = nonNegativeLeastSquares(columns, target);
      const residual = target.map(
        (value, row) =>
          value -
          dot(
            weights,
            columns.map((each) => each[row])
          )
      );
      for (const [i, weight] of weights.entries()) {
        const pull = dot(columns[i], residual);
        expect(weight).toBeGreaterThanOrEqual(0);
        expect(weight > 0 ? Math.abs(pull) : pull).toBeLessThan(1e-6);
      }
    }),
    {seed: 1, numRuns: 200}
  );
});
