import {expect, test} from "vitest";
import {cellTable, rowsOf} from "../../src/components/released/rows.js";
import {formatAge} from "../../src/components/run/runs.js";
import {runOf} from "../support/runs.js";

test("a cell's row holds its median, and settings that only some variants have", () => {
  const run = runOf([
    {variant: "plain", params: {context: 8}, samples: [3, 1, 2]},
    {variant: "split", params: {context: 8, nsplit: 4}, samples: [5]}
  ]);
  expect(rowsOf(cellTable(run, "duration").select("variant", "nsplit", "estimate"))).toEqual([
    {variant: "plain", nsplit: undefined, estimate: 2},
    {variant: "split", nsplit: 4, estimate: 5}
  ]);
  expect(rowsOf(cellTable(undefined, "duration").orderby("estimate"))).toEqual([]);
});

test.each([
  ["2026-03-10T11:59:30Z", "just now"],
  ["2026-03-10T13:00:00Z", "just now"],
  ["2026-03-10T09:30:00Z", "2 hours ago"],
  ["2026-03-09T11:00:00Z", "1 day ago"]
])("evidence from %s is from %s at noon on 10 March", (time, age) => {
  expect(formatAge(time, Date.parse("2026-03-10T12:00:00Z"))).toBe(age);
});
