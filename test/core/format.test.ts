import {expect, test} from "vitest";
import {formatGpu, formatReading} from "../../src/core/format.js";

test.each([
  [[1.42, 1.4, 1.44], "1.42× (1.40× to 1.44×)"],
  [[1.331, 1.329, 1.334], "1.331× (1.329× to 1.334×)"],
  [[1.00002, 1.00001, 1.00004], "1.00002× (1.00001× to 1.00004×)"],
  [[2.5, 2.5, 2.5], "2.50×"]
])("%j reads as %s", ([estimate, low, high], text) => {
  expect(formatReading({estimate, low, high}, "×")).toBe(text);
});

test.each([
  ["NVIDIA H100 80GB HBM3", "H100"],
  ["NVIDIA RTX PRO 6000 Blackwell Server Edition", "RTX PRO 6000"],
  ["NVIDIA H100 80GB HBM3 and NVIDIA H200", "H100 and H200"],
  ["NVIDIA H100 80GB HBM3 MIG 1g.10gb", "H100 80GB HBM3 MIG 1g.10gb"],
  ["NVIDIA Thor", "Thor"]
])("%s is credited as %s", (name, short) => {
  expect(formatGpu(name)).toBe(short);
});
