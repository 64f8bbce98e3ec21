import {gzipSync} from "node:zlib";
import {expect, test} from "vitest";
import {overflowOf, PHONE, seriousViolations, settled} from "../support/browser.js";
import {goTo} from "../support/page.js";
import {savedBy, useSite} from "../support/site.js";
import {ATTENTION, rankTrace} from "../support/traces.js";

const site = useSite();
const shownOn = (page) => page.locator(".steps :is(p, figure .table, figure .chart)").allTextContents();
const barsOn = (page) => page.locator("#step-timeline [data-mark=bar] rect");

test("a set's page gives the breakdown, the slope and the slowest rank from summaries, and fetches launches on demand", async () => {
  const page = await site.open("steps.html?run=stepped");
  const text = await page.locator(".steps").innerText();
  expect(text).toContain("At batch 64 a step takes 2.86 ms");
  expect(text).toContain("the steepest group is attention, at +20 µs");
  expect(text).toContain("from experts to attention near batch 50");
  expect(text).toContain("The others wait for rank 2");
  expect(await page.locator("#step-other").innerText()).toContain("mystery");
  expect(new URL(page.url()).searchParams.get("run")).toBe("steps-32-1,steps-32-2,steps-64-1,steps-64-2");
  expect(page.requested.filter((url) => /launches\.parquet|measurements|duckdb.*wasm$/.test(url))).toEqual([]);

  await page.locator("#timeline summary").click();
  await page.locator("#step-timeline").waitFor();
  expect(await barsOn(page).count()).toBe(5);
  await page.getByRole("button", {name: "Zoom in"}).click();
  expect(await barsOn(page).count()).toBe(2);
  await page.locator(".zoomable").hover();
  await page.mouse.wheel(0, 2000);
  await expect.poll(() => barsOn(page).count()).toBe(5);
  const {traceEvents} = JSON.parse(await savedBy(page, page.getByRole("button", {name: "Save for Perfetto"})));
  expect(traceEvents.find(({ph}) => ph === "X")).toMatchObject({name: ATTENTION, ts: 0, tid: 7});

  await page.locator("#step-gaps").getByRole("button", {name: "before step 2"}).first().click();
  await page.locator('#step-timeline:has-text("Step 2")').waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await page.reload();
  await page.locator('#step-timeline:has-text("Step 2")').waitFor();
});

test("dropped traces get the same view as stored ones, before against after, on a phone", async () => {
  const stored = await site.open("steps.html?run=steps-faster&before=stepped", {viewport: PHONE});
  expect(await stored.locator(".conclusion").innerText()).toContain("The largest change is in attention: −320 µs.");
  expect([await overflowOf(stored), await stored.evaluate("window.hacked")]).toEqual([0, undefined]);

  const page = await site.open("import.html", {viewport: PHONE});
  const drop = async (traces) => {
    const files = traces.map((text, i) => ({name: `${i}.gz`, mimeType: "application/gzip", buffer: gzipSync(text)}));
    await page.locator("input[type=file]").setInputFiles(files);
    await page.locator(':text("Read in this browser. To keep")').waitFor();
    await settled(page);
  };
  await drop([32, 64].flatMap((batch) => [1, 2].map((rank) => rankTrace(batch, rank))));
  await page.getByRole("button", {name: "Compare the next drop with this"}).click();
  await drop([rankTrace(64, 1, 15)]);
  expect(await shownOn(page)).toEqual(await shownOn(stored));
  await page.locator("#timeline summary").click();
  await page.locator("#step-timeline").waitFor();
  expect([await barsOn(page).count(), await page.locator('main a[href*="sql.html"]').count()]).toEqual([5, 0]);
});

test("a trace with no steps says which flag to give, and a lost run is named", async () => {
  const page = await site.open("steps.html?run=import-tail");
  expect(await page.locator(".steps").innerText()).toContain("Give --step REGEX");
  await goTo(page, "?run=gone");
  expect(await page.locator("[data-notice=missing]").innerText()).toContain("gone is missing");
});
