import {readFileSync} from "node:fs";
import {describe, expect, test} from "vitest";
import {loadFindings} from "../../../loaders/findings.js";
import {places} from "../../../loaders/places.js";
import {
  atLeast,
  between,
  fromRounds,
  judgeAll,
  judgeOnDemand,
  judgeRun,
  judgeStanding,
  single
} from "../../../src/core/claims/claims.js";
import {parseReported} from "../../../src/core/runs/reported-csv.js";
import vectorizedLoads from "../../../src/findings/vectorized-loads.js";
import {runOf} from "../../support/runs.js";

const interval = (low, high) => fromRounds(`${low}..${high}`, {estimate: (low + high) / 2, low, high});
const missing = fromRounds("missing", undefined);
const judge = (bound, ...readings) => judgeRun({id: "x", bound, measured: () => readings}, runOf())[0];

test.each([
  ["wholly above", [interval(1.3, 1.5)], "supported"],
  ["wholly below", [interval(1.1, 1.29)], "refuted"],
  ["across the threshold", [interval(1.29, 1.6)], "inconclusive"],
  ["one shape below", [interval(2, 3), interval(1.2, 1.4), interval(1, 1.1)], "refuted"],
  ["a shape missing", [interval(2, 3), missing], "inconclusive"],
  ["a shape missing and one below", [interval(1, 1.1), missing], "refuted"],
  ["every shape missing", [missing], "no-data"],
  ["no shapes", [], "no-data"],
  ["one round", [fromRounds("", {estimate: 9, low: null, high: null})], "inconclusive"],
  ["a single reading", [single("", 1.31)], "supported"]
])("at least 1.3, with %s", (_, readings, verdict) => {
  expect(judge(atLeast(1.3), ...readings).verdict).toBe(verdict);
});

test("on demand, a claim is judged when first read, once, and to the same effect", () => {
  const taken = [];
  const claims = ["a", "b"].map((id) => ({
    ...{id, bound: atLeast(1)},
    measured: () => taken.push(id) && [interval(0.5, 0.7), interval(2, 3)]
  }));
  const run = runOf();
  const second = judgeAll(claims, [], run, {}, judgeOnDemand).find(
    ({claim, kind}) => claim === "b" && kind === "measured"
  );
  expect(taken).toEqual([]);
  expect(second).toMatchObject({verdict: "refuted", estimate: 0.6, low: 0.5, high: 0.7});
  expect(taken).toEqual(["b"]);
  expect(JSON.stringify(second)).toBe(JSON.stringify(judgeRun(claims[1], run)[0]));
});

test("the estimate is that of the reading which decides", () => {
  expect(judge(atLeast(1), interval(3, 4), interval(1.5, 2.5)).estimate).toBe(2);
  expect(judge(between(0, 10), interval(1, 1), interval(9.5, 9.5)).estimate).toBe(9.5);
  expect(judge(between(0, 10), interval(-9, 11), interval(12, 12), interval(-3, -3)).estimate).toBe(-3);
});

test("the reported table supports a gain of 1.3×, and not the 1.4× that the report opens with", () => {
  const table = parseReported("table.csv", readFileSync("data/reported/vectorized-loads.csv"));
  const [holds, fails] = vectorizedLoads.claims.map((claim) => judgeStanding(claim, table)[0]);
  expect(holds.readings.map(({estimate, basis}) => [estimate, basis])).toEqual([
    [1.42, "single"],
    [1.3, "single"],
    [1.84, "single"]
  ]);
  expect([holds.verdict, fails.verdict]).toEqual(["supported", "refuted"]);
});

test("no finding draws a verdict or a broken sentence from empty evidence", async () => {
  for (const {slug, claims, conclusion} of await loadFindings(places())) {
    for (const run of [undefined, runOf([], {experiment: slug})]) {
      const judgements = judgeAll(claims, [], run);
      expect(judgements.filter(({kind, verdict}) => kind !== "modelled" && verdict !== "no-data")).toEqual([]);
      expect(conclusion(judgements)).not.toMatch(/undefined|NaN|null|Infinity|∞/);
    }
  }
});

describe("a table of reported figures", () => {
  const header = "variant,context,metric,value,unit,gpu,setup,credit";
  const parse = (text) => parseReported("figures.csv", new TextEncoder().encode(text));

  test("may have a BOM, CRLF, quotes, padding and empty rows", () => {
    expect(parse(`\ufeff${header}\r\n\r\na, 4096 ,m,1.5,s,G,"x, y",\r\n,,,,,,,\r\nb,,m,2,s,G,,me\r\n`)).toMatchObject([
      {variant: "a", params: {context: 4096}, value: 1.5, setup: "x, y"},
      {variant: "b", params: {}, value: 2, credit: "me"}
    ]);
  });

  test.each([
    ["variant,value", "figures.csv, row 1: the header lacks metric, unit, gpu, setup, credit."],
    [`${header}\na,1,m,"1,5",s,G,,`, 'figures.csv, row 2: value is "1,5", which is not a plain number.'],
    [`${header}\na,1,m,,s,G,,`, 'figures.csv, row 2: value is "", which is not a plain number.'],
    [`${header}\na,1,m`, "figures.csv, row 2: 3 cells stand under 8 headings."]
  ])("is refused by row and cause: %j", (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });
});
