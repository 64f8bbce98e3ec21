import {expect, test} from "vitest";
import {formatReading} from "../../src/core/format.js";

test.each([
  [[1.42, 1.4, 1.44], "1.42× (1.40× to 1.44×)"],
  [[1.331, 1.329, 1.334], "1.331× (1.329× to 1.334×)"],
  [[1.00002, 1.00001, 1.00004], "1.00002× (1.00001× to 1.00004×)"],
  [[2.5, 2.5, 2.5], "2.50×"]
])("%j reads as %s", ([estimate, low, high], text) => {
  expect(formatReading({estimate, low, high}, "×")).toBe(text);
});
