import {expect, test} from "vitest";
import {speedupSpan} from "../../../src/core/claims/conclusion.js";

test.each([
  [[0.8, null, 0.625], "25% to 60% slower"],
  [[1.45, 1.33], "1.33× to 1.45× faster"],
  [[0.9, 1.17], "between 11% slower and 1.17× faster"],
  [[1, 0.8], "up to 25% slower"],
  [[0.998, 1.35], "up to 1.35× faster"],
  [[0.8, 0.8001], "25% slower"]
])("the speed-ups %j are said to be %s", (values, words) => {
  expect(speedupSpan({readings: values.map((estimate) => ({estimate}))})).toBe(words);
});
