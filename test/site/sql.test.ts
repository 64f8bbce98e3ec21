import {readdirSync} from "node:fs";
import {createServer} from "node:http";
import {csvParse} from "d3";
import {expect, onTestFinished, test} from "vitest";
import {places} from "../../loaders/places.js";
import {query} from "../../loaders/store/query.js";
import {EXAMPLES} from "../../src/components/sql/examples.js";
import {launchChromium, seriousViolations} from "../support/browser.js";
import {QUIET, savedBy, useSite} from "../support/site.js";
import {ERRORS, EVERY_TYPE, TYPES} from "../support/sql-cases.js";

const site = useSite();
const link = (q) => `sql.html?${new URLSearchParams({q})}`;
const status = (page) => page.locator(".sql [role=status]");
const finished = (page) =>
  status(page)
    .filter({hasText: /rows?[.;]|failed/})
    .innerText();
const cells = (page) => page.locator("#query tbody td").allTextContents();
const csvOf = async (page, id) =>
  csvParse(String(await savedBy(page, page.locator(`#${id}`).getByText("CSV", {exact: true}))));
const built = (pattern) =>
  site.url +
  readdirSync(site.dir, {recursive: true}).find((file) =>
    new RegExp(`^${pattern.replaceAll("*", "[^/]*")}$`).test(file)
  );

async function submit(page, sql) {
  await page.getByLabel("SQL query").fill(sql);
  await page.getByRole("button", {name: "Run", exact: true}).click();
  return finished(page);
}

test("a linked query gives what the command line gives; errors, stopping, Back and CSV work", async () => {
  const sql =
    "SELECT variant, count(*) AS n, 1.5 AS x FROM measurements WHERE experiment = 'vectorized-loads' GROUP BY ALL ORDER BY ALL";
  const {rows} = await query(places({data: site.dataDir}), sql, QUIET);
  const expected = rows.flatMap((row) => Object.values(row).map(String));
  const page = await site.open(link(sql));
  expect(await finished(page)).toBe(`${rows.length} rows.`);
  expect(await cells(page)).toEqual(expected);
  expect(await page.locator("#quick-chart .chart circle").count()).toBe(rows.length);
  expect(await seriousViolations(page)).toEqual([]);

  await submit(page, "SELECT '=1+1' AS formula, '<img src=x>' AS tag");
  expect(await cells(page)).toEqual(["=1+1", "<img src=x>"]);
  expect((await csvOf(page, "query"))[0]).toMatchObject({formula: "'=1+1", tag: "<img src=x>"});
  await page.goBack();
  await expect.poll(() => cells(page)).toEqual(expected);

  for (const example of Object.values(EXAMPLES)) expect(await submit(page, example)).toMatch(/\d rows?/);

  await page.getByLabel("SQL query").fill("SELECT sum(hash(i)) FROM range(1000000000000) AS t(i)");
  await page.keyboard.press("Control+Enter");
  await page.getByRole("button", {name: "Stop"}).click();
  expect(await status(page).innerText()).toBe("Stopped.");
  expect(await submit(page, "SELECT 7")).toBe("1 row.");
});

test("every type prints exactly, every error is shown, and a long answer is saved whole", async () => {
  const page = await site.open(link(EVERY_TYPE));
  expect(await finished(page)).toBe("1 row.");
  const printed = (value) => (value === null ? "–" : typeof value === "object" ? JSON.stringify(value) : `${value}`);
  expect(await cells(page)).toEqual(TYPES.map(([, value]) => printed(value)));
  for (const [sql, message] of ERRORS) {
    expect(await submit(page, sql), sql).toBe("The query failed.");
    expect(await page.getByRole("alert").innerText()).toMatch(message);
  }
  expect(await submit(page, "SELECT i, i % 7 AS rest FROM range(1200) AS t(i)")).toBe("1,200 rows.");
  expect(await page.locator("#quick-chart .chart circle").count()).toBe(1200);
  expect(await csvOf(page, "query")).toHaveLength(1200);
});

test("a link's query sees, fetches and credits only its own run, until it is widened", async () => {
  const page = await site.open(`${link("SELECT variant, count(*) AS n FROM timings GROUP BY ALL")}&runs=gain-3`);
  expect(await finished(page)).toBe("2 rows.");
  expect(new Set(page.requested.flatMap((url) => /_file\/runs\/([^/]+)/.exec(url)?.[1] ?? []))).toEqual(
    new Set(["gain-3"])
  );
  expect((await csvOf(page, "quick-chart"))[0]).toMatchObject({n: "6", gpu: "Other GPU", run_id: "gain-3"});
  expect(await submit(page, "FROM runs")).toBe("1 row.");
  await page.getByRole("link", {name: "Query all runs"}).click();
  await expect.poll(() => finished(page), {timeout: 60_000}).toMatch(/^\d\d+ rows/);
  await submit(page, "SELECT run_id, count(*) FROM measurements WHERE run_id = 'gain-1' GROUP BY ALL");
  expect(await page.locator("#quick-chart .source").allTextContents()).toEqual([expect.stringContaining("Test GPU")]);
});

test("a cell's sql, and the engine as Framework's client opens it, give plain numbers and late errors", async () => {
  const page = await site.open("runs.html");
  const modules = ["_import/components/sql/notebook.*.js", "_npm/@duckdb/duckdb-wasm@*/*\\.js"].map(built);
  const files = ["duckdb-browser-eh.worker.*.js", "duckdb-eh.wasm"].map((file) => built(`_npm/@duckdb/*/dist/${file}`));
  const answers = await page.evaluate(`(async ([modules, [worker, wasm]]) => {
    const [{sql}, {AsyncDuckDB, VoidLogger}] = await Promise.all(modules.map((url) => import(url)));
    const engine = new AsyncDuckDB(new VoidLogger(), new Worker(worker));
    await engine.instantiate(wasm);
    await engine.open({query: {castBigIntToDouble: true, castTimestampToDate: true}});
    const connection = await engine.connect();
    const prepared = async (strings, ...values) => (await connection.prepare(strings.join("?"))).query(...values);
    const ask = async (tag) => [
      {...(await tag(["SELECT 1.5 AS d, count(*) AS n, ", " AS word"], "it's")).get(0)},
      await tag(["SELECT ln(150000 - i) FROM range(200000) AS t(i)"]).catch(({message}) => message)
    ];
    return [await ask(sql), await ask(prepared)];
  })(${JSON.stringify([modules, files])})`);
  const expected = [{d: 1.5, n: 1, word: "it's"}, expect.stringContaining("logarithm of zero")];
  expect(answers).toEqual([expected, expected]);
});

test.each([
  ["**/*.wasm", "DuckDB could not be loaded"],
  ["**/survey/runs*.parquet", /fetch/i]
])("where %s cannot be fetched, the page says so, and Run tries again", async (file, cause) => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.context().route(file, (route) => route.abort());
  await page.goto(site.url + link("SELECT 7"));
  expect(await page.getByRole("alert").innerText()).toMatch(cause);
  await page.context().unrouteAll();
  expect(await submit(page, "SELECT 7")).toBe("1 row.");
});

test("a bad query is explained, and one that names another server sends it nothing", async () => {
  const received = [];
  const other = createServer((request, response) => response.end(void received.push(request.url)));
  await new Promise((listening) => other.listen(0, "127.0.0.1", listening));
  // The shared browser stops outside requests itself, which would hide whether the page does.
  const browser = await launchChromium();
  onTestFinished(() => browser.close().then(() => void other.close()));
  const page = await browser.newPage();
  page.setDefaultTimeout(90_000);
  const address = `http://127.0.0.1:${other.address().port}`;
  await page.goto(site.url + link(`SELECT * FROM read_parquet('${address}/rows.parquet')`));
  expect(await finished(page)).toBe("The query failed.");
  for (const sql of [`ATTACH '${address}/other.db'`, `LOAD '${address}/x.duckdb_extension.wasm'`])
    await submit(page, sql);
  await submit(page, "SELECT valu FROM measurements");
  expect(await page.getByRole("alert").innerText()).toMatch(/column "valu" not found.*Candidate bindings: .*value/s);
  expect(received).toEqual([]);
});
