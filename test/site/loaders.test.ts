// What Framework does for a workbook: it runs the data loaders, and gives pages its built-ins with no network.

import {readdirSync} from "node:fs";
import {join} from "node:path";
import {expect, onTestFinished, test} from "vitest";
import {serveSite} from "../../loaders/site/serve.js";
import {requireRun} from "../../loaders/store/read.js";
import {readParquet} from "../../src/core/runs/parquet.js";
import {startWorkbook, workbook} from "../support/command.js";
import {fixturePath} from "../support/imports.js";
import {QUIET, useBrowser} from "../support/site.js";
import {toyWorkbook} from "../support/toy-workbook.js";

const open = useBrowser();

const PAGE = `---
sql:
  times: data/first.parquet
---
# Plain Framework
~~~sql id=[{n,total}]
SELECT count(*) AS n, sum(value) FILTER (metric = 'duration') AS total FROM times
~~~
~~~js
import {shout} from "npm:our-words";
import {half} from "npm:@team/old-style";
const table = FileAttachment("data/first.parquet").parquet();
~~~
<p id="sql">\${n} \${Math.round(total)}</p>
<p id="arrow">\${table.numRows}</p>
<p id="packages">\${shout("hi")} \${half(8)}</p>

\${tex\`\\frac{a}{b}\`}`;

const PACKAGES = {
  "our-words/package.json": '{"name": "our-words", "version": "1.2.3", "type": "module", "exports": "./index.js"}',
  "our-words/index.js": 'import {mark} from "marks"; export const shout = (word) => word.toUpperCase() + mark;',
  "marks/package.json": '{"name": "marks", "version": "1.0.0"}',
  "marks/index.js": 'exports.mark = "!";',
  "@team/old-style/package.json": '{"name": "@team/old-style", "version": "0.1.0"}',
  "@team/old-style/index.js": "module.exports = {half: (n) => n / 2};"
};

test("a build's loaders capture what is stale, and a page reads their Parquet with sql:, tex and a team's packages", async () => {
  const {home, places, env, write} = toyWorkbook();
  write("src/index.md", PAGE);
  for (const [file, text] of Object.entries(PACKAGES)) write(join("node_modules", file), text);
  const built = await workbook(["build", "--json"], env);
  expect(built, built.stderr).toMatchObject({status: 0});
  const {captured} = JSON.parse(built.stdout);
  expect(captured).toEqual([expect.stringContaining("-first-"), expect.stringContaining("-second-")]);
  expect(readdirSync(join(home, "dist/_file/runs")).sort()).toEqual(captured.toSorted());

  const server = await serveSite(home, {port: 0}, QUIET);
  onTestFinished(server.close);
  const page = await open(`${server.url}dist/`, "");
  const {measurements} = await requireRun(places.dataDir, captured[0]);
  const total = measurements.reduce((sum, {metric, value}) => sum + (metric === "duration" ? value : 0), 0);
  const textOf = (selector) => expect.poll(() => page.locator(selector).innerText(), {timeout: 60_000});
  await textOf("#sql").toBe(`${measurements.length} ${Math.round(total)}`);
  await textOf("#arrow").toBe(`${measurements.length}`);
  await textOf("#packages").toBe("HI! 4");
  await page.locator(".katex .mfrac").waitFor();
  const fonts = "document.fonts.load('italic 1em KaTeX_Math').then((faces) => faces.map(({status}) => status))";
  expect(await page.evaluate(fonts)).toEqual(["loaded"]);
});

test("a build names a package that is not installed", async () => {
  const {env, write} = toyWorkbook();
  write("src/index.md", '# Lost\n~~~js\nimport "npm:not-here";\n~~~');
  const {status, stderr} = await workbook(["build", "--no-capture"], env);
  expect(status).toBe(1);
  expect(stderr).toMatch(/A page uses not-here, which is not installed\. .* npm install not-here/);
  expect(stderr.match(/not installed/g)).toHaveLength(1);
});

test("a preview runs a stale finding's loader, and captures nothing", async () => {
  const {env, calls} = toyWorkbook({WORKBOOK_CAPTURE: "1"});
  const {child, output, done} = startWorkbook(["preview", "--port", "0"], env);
  onTestFinished(() => child.kill() && done);
  await expect.poll(() => output.stderr, {timeout: 120_000}).toContain("Previewing at");
  const response = await fetch(`${/http:\S+/.exec(output.stderr)}_file/data/first.parquet`);
  expect((await response.text()).slice(0, 4)).toBe("PAR1");
  expect(calls()).toEqual([""]);
});

test("a preview follows a run's new label", async () => {
  const {env} = toyWorkbook();
  const imported = await workbook(["import", fixturePath("torch-trace.json.gz"), "--label", "earlier", "--json"], env);
  const {child, output, done} = startWorkbook(["preview", "--port", "0"], env);
  onTestFinished(() => child.kill() && done);
  await expect.poll(() => output.stderr, {timeout: 120_000}).toContain("Previewing at");
  const labels = async () => {
    const response = await fetch(`${/http:\S+/.exec(output.stderr)}_file/survey/runs.parquet`);
    return (await readParquet("runs", new Uint8Array(await response.arrayBuffer()))).map(({label}) => label);
  };
  expect(await labels()).toEqual(["earlier"]);
  await workbook(["relabel", JSON.parse(imported.stdout)[0].run_id, "--label", "later"], env);
  await expect.poll(labels, {timeout: 60_000, interval: 1000}).toEqual(["later"]);
});
