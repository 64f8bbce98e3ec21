import {expect, test} from "vitest";
import {criticalT, twoSidedP} from "../../../src/core/statistics/student.js";

test("Student's t agrees with its printed tables", () => {
  const table = {1: 12.706, 2: 4.303, 4: 2.776, 5: 2.571, 10: 2.228, 15: 2.131, 30: 2.042, 120: 1.98};
  for (const [degrees, t] of Object.entries(table)) expect(criticalT(Number(degrees)), degrees).toBeCloseTo(t, 3);
  expect(twoSidedP(3.85, 20)).toBeCloseTo(0.001, 5);
});
