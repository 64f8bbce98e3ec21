import {tmpdir} from "node:os";
import {join} from "node:path";
import {beforeAll, expect, test} from "vitest";
import {startEngine} from "../../../loaders/store/query.js";
import {cellSql} from "../../../src/components/figure/queries.js";
import {encodeTable} from "../../../src/core/runs/encode.js";
import {TABLES} from "../../../src/core/runs/tables.js";
import {chartAnswer, plainAnswer} from "../../../src/core/sql/answer.js";
import {plainResult} from "../../../src/core/sql/result.js";
import {openSession} from "../../../src/core/sql/session.js";
import {sourcesOf} from "../../../src/core/sql/sources.js";
import {bind, interpolate} from "../../../src/core/sql/text.js";
import {workbook} from "../../support/command.js";
import {runOf} from "../../support/runs.js";
import {ERRORS, EVERY_TYPE, TYPES} from "../../support/sql-cases.js";

const rounds = (value) => Array.from({length: 10}, () => value);
const run = runOf([
  {variant: "old", params: {tokens: 8, layout: "paged", causal: true, unit: 1}, samples: rounds(300)},
  {variant: "new", params: {tokens: 8, layout: "paged", causal: true, unit: 1}, samples: rounds(200)}
]);
let session = null;
beforeAll(async () => {
  const file = async (_, table) => encodeTable(TABLES[table], run[table]);
  session = await openSession(await startEngine(), {runs: [run.info], file, open: async () => run});
});
const rowsOf = async (text) => (await session.query(text, plainAnswer)).rows;

test.each(TYPES)("%s keeps its value", async (expression, exact, inCell = exact) => {
  expect(await rowsOf(`SELECT ${expression} AS x`)).toEqual([{x: exact}]);
  const [batch] = await session.query(`SELECT ${expression} AS x`, chartAnswer);
  const value = batch.getChildAt(0).get(0);
  expect(Object(value) === value ? plainResult(batch).rows[0].x : value).toEqual(inCell);
});

test.each(ERRORS)("%s is an error, and the next query runs", async (text, message) => {
  await expect(rowsOf(text)).rejects.toThrow(message);
  expect(await rowsOf("SELECT count(*) AS n FROM measurements")).toEqual([{n: 20}]);
});

test("the command prints every type, and ends with status 2 and no rows on a late error", async () => {
  const query = (text) => workbook(["query", text, "--json", "--data", join(tmpdir(), "no-runs-here")]);
  const exact = TYPES.map(([, value]) => (typeof value === "number" && !Number.isFinite(value) ? `${value}` : value));
  expect(JSON.parse((await query(EVERY_TYPE)).stdout).map(Object.values)).toEqual([exact]);
  const failed = await query("SELECT ln(150000 - i) AS logarithm_of_i FROM range(200000) AS t(i)");
  expect([failed.status, failed.stdout.includes('"logarithm_of_i":')]).toEqual([2, false]);
  expect(failed.stderr).toContain("logarithm of zero");
});

test("a long answer is whole, and in order", async () => {
  const rows = await rowsOf("SELECT i FROM range(150000) AS t(i) ORDER BY i DESC");
  expect([rows.length, rows.every(({i}, at) => i === 149999 - at)]).toEqual([150000, true]);
});

test("any parameter has a column of its type, and the views hold medians and ratios", async () => {
  expect(await rowsOf("SELECT DISTINCT tokens, layout, causal, param_unit, unit FROM measurements")).toEqual([
    {tokens: 8, layout: "paged", causal: true, param_unit: 1, unit: "ns"}
  ]);
  expect(await rowsOf("SELECT estimate FROM timings WHERE layout = 'paged' ORDER BY 1")).toEqual([
    {estimate: 200},
    {estimate: 300}
  ]);
  const [{estimate}] = await rowsOf("SELECT estimate FROM speedups WHERE variant = 'new' AND baseline = 'old'");
  expect(estimate).toBeCloseTo(1.5);
});

test.each(["'; DROP TABLE runs; --", "a\\", "? $1", -3, 0.1, true, null, [1, 2]].map((x) => [x]))(
  "%j stays a value",
  async (x) => {
    expect(await rowsOf(interpolate(["SELECT ", " AS x"], [x]))).toEqual([{x}]);
    expect(await rowsOf(bind("SELECT '?' AS mark, ? AS x, ? AS y", [x, 1]))).toEqual([{mark: "?", x, y: 1}]);
    expect(await rowsOf(bind("SELECT $2 AS x", [1, x]))).toEqual([{x}]);
  }
);

test("rows credit their own GPU, and none where they leave it open", () => {
  const held = ["H100", "H200"].map((gpu) => ({kind: "measured", gpu, run_id: `on ${gpu}`}));
  const credit = (columns) => sourcesOf(1, (name) => columns[name], held);
  expect(credit({run_id: ["on H200"]})).toEqual([held[1]]);
  expect(credit({gpu: ["H100"]})).toEqual([held[0]]);
  expect(credit({})).toEqual([{kind: "measured", gpu: null, run_id: null}]);
});

test.each([
  [{layout: "paged", causal: true, tokens: 8, unit: 1}, 2],
  [{layout: "page"}, 0],
  [{layout: ".*"}, 0],
  [{layout: "' OR true --"}, 0],
  [{tokens: "8"}, 0]
])("a figure's query picks cells by text and boolean parameters: %j", async (where, count) => {
  expect(await rowsOf(cellSql(run, "duration", {where}))).toHaveLength(count);
});
