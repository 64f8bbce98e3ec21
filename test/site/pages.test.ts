import {expect, test} from "vitest";
import {loadFindings} from "../../loaders/findings.js";
import {places} from "../../loaders/places.js";
import {listRuns, openChosenRun, requireRun} from "../../loaders/store/read.js";
import {defaultRun} from "../../src/core/runs/run.js";
import {settled} from "../support/browser.js";
import {chooseRun, ONLY_PAGES, QUIET, useSite} from "../support/site.js";
import {HOSTILE} from "../support/site-runs.js";

const site = useSite();
const textOf = (page, selector) => page.locator(selector).innerText();

test("the home page has a row for each finding, and leads to each GPU's newest full run", async () => {
  const page = await site.open("");
  const slugs = (await loadFindings(places())).map(({slug}) => slug);
  const rows = await page.locator(".standings tbody tr").evaluateAll((all) => all.map(({id}) => id));
  expect(rows).toEqual(slugs.filter((slug) => ONLY_PAGES?.includes(`findings/${slug}`) ?? true));
  const on = (gpu) => page.locator(`#vectorized-loads [data-gpu="${gpu}"] a`);
  expect(await on("Other GPU").getAttribute("href")).toContain("run=gain-3");
  expect(await on("Other GPU").innerText()).toMatch(/result\W+did not hold.*stale/s);
  expect(await on("Test GPU").getAttribute("href")).toContain("run=gain-4");
});

test("the home page leads with failed checks, and links each GPU to its own run", async () => {
  const page = await site.open("index.html");
  expect(await page.locator("[data-notice]").first().getAttribute("data-notice")).toBe("failed");
  const cell = page.locator('#vectorized-loads [data-gpu="Test GPU"] a');
  expect(await cell.getAttribute("href")).toContain("run=gain-4");
});

test("a page's sentences follow the selected run and the controls", async () => {
  const page = await site.open("findings/vectorized-loads.html?run=gain-2&context=4096&nsplit=16");
  expect(await textOf(page, "#chosen")).toMatch(/NSPLIT 16.* 1\.15/);
  expect(await textOf(page, "main")).toContain("lacks the counters");
  expect(await textOf(page, '[data-notice="stale"]')).toContain("older than the kernel source");
});

test("a troubled run shows its failed check, disturbed rounds, omissions and stored source", async () => {
  const page = await site.open("findings/vectorized-loads.html?run=vectorized-loads-troubled");
  expect(await textOf(page, '[data-notice="failed"]')).toContain("Failed the correctness check: scalar");
  expect(await textOf(page, '[data-notice="disturbed"]')).toMatch(/^\d+ of \d+ rounds were disturbed/);
  expect(await textOf(page, '[data-notice="omitted"]')).toContain("counters");
  expect(await page.locator(".record").textContent()).toContain(`counters: ${HOSTILE}`);
  expect(await page.locator('[data-excerpt="load-width"] pre').textContent()).toBe(HOSTILE);
  await page.getByRole("link", {name: "See the checks"}).click();
  expect(await page.locator("#checks td").first().innerText()).toBe("FAILED");
});

test("the correctness grids have a cell for each stored case and variant, and show a failure", async () => {
  const own = (await listRuns(site.dataDir, QUIET)).filter(({experiment}) => experiment === "correctness");
  const {checks} = await openChosenRun(site.dataDir, own, defaultRun, QUIET);
  const pairs = (planted) =>
    new Set(checks.filter((check) => check.planted === planted).map((check) => check.case_name + check.variant)).size;
  const page = await site.open("findings/correctness.html");
  expect(await page.locator('#cases [data-mark="cell"] rect').count()).toBe(pairs(false));
  expect(await page.locator('#faults [data-mark="cell"] rect').count()).toBe(pairs(true));

  await chooseRun(page, "correctness-troubled");
  await page.locator(".conclusion", {hasText: "a kernel fails the case"}).waitFor();
  await settled(page);
  expect(await page.locator('#cases rect[fill="var(--refuted)"]').count()).toBe(
    new Set(checks.map((check) => check.case_name)).size
  );
});

test("the corrections page works each one out, and links to its claim", async () => {
  const page = await site.open("corrections.html");
  expect(await textOf(page, "#vectorized-loads-gain-range")).toContain("29.1 / 22.4 = 1.30×");
  expect(await textOf(page, "#vectorized-loads-values-in-a-load")).toContain("128 / 16 = 8");
  expect(await textOf(page, "#vectorized-loads-triton-label")).toContain("5.0 / 3.3 = 1.52×");
  await page.locator("#vectorized-loads-triton-label").getByRole("link", {name: "See it in"}).click();
  await page.locator("#more-splits-are-faster.targeted").waitFor();
});

test("the list of runs can be filtered and searched, and its address keeps both", async () => {
  const page = await site.open("runs.html?gpu=Test+GPU&finding=vectorized-loads");
  const listed = () => page.locator("tbody td:first-child").allInnerTexts();
  expect(await listed()).toEqual(["gain-4", "gain-2", "gain-1"]);
  await page.locator("main").getByRole("searchbox").fill("STILL wider");
  await page.keyboard.press("Enter");
  await settled(page);
  expect(await listed()).toEqual(["gain-4"]);
  expect(page.url()).toContain("search=STILL+wider");
});

test("a run's page gives its record, the verdict against an older revision, or says that it is missing", async () => {
  const page = await site.open("run.html?run=against");
  expect(await textOf(page, ".conclusion")).toBe("Against 0123456789ab, of 1 timed on the Test GPU: 1 faster.");
  expect(await textOf(page, ".record")).toContain("2002-01-05 00:00 UTC");
  expect(await textOf(await site.open("run.html?run=gone"), "main")).toContain("The run gone is missing");
});

test("a long table shows its first rows, and the rest on request", async () => {
  const page = await site.open("run.html?run=correctness-troubled");
  const {checks} = await requireRun(site.dataDir, "correctness-troubled");
  expect(await page.locator("#checks tbody tr").count()).toBe(150);
  await page.locator("#checks").getByRole("button", {name: "Show all"}).click();
  expect(await page.locator("#checks tbody tr").count()).toBe(checks.length);
});
