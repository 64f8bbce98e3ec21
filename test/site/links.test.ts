import {readFileSync} from "node:fs";
import {join} from "node:path";
import {expect, test} from "vitest";
import {places} from "../../loaders/places.js";
import {readPage} from "../../loaders/site/pages/pages.js";
import {listRuns} from "../../loaders/store/read.js";
import {formatGpu} from "../../src/core/format.js";
import {PHONE, settled} from "../support/browser.js";
import {chooseRun, QUIET, useSite} from "../support/site.js";

const site = useSite();
const PAGE = "findings/vectorized-loads.html";
const parameter = (page, key) => new URL(page.url()).searchParams.get(key);
const titleOf = (page, id) => page.locator(`#${id} .figure-title`).innerText();

test("the address names the newest full run and every control from the first load", async () => {
  const runs = await listRuns(site.dataDir, QUIET);
  const newest = runs.find(
    (run) => run.experiment === "vectorized-loads" && run.kind === "measured" && run.scope === "full"
  );
  const page = await site.open(PAGE);
  expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual({
    ...{run: newest.run_id, context: "65536", nsplit: "64"},
    ...{load: "1", layout: "coalesced", gap: "4.5"}
  });
  expect(await page.locator('[data-notice="newer"]').count()).toBe(0);
  expect(await page.locator(".conclusion").innerText()).toContain(formatGpu(newest.gpu));
  const chart = await page.locator("#speed-up .chart").boundingBox();
  expect(chart.y + chart.height).toBeLessThan(page.viewportSize().height);
});

test("controls move by keyboard, redraw with no request, and Back undoes each step", async () => {
  const page = await site.open(`${PAGE}?run=gain-1`);
  const requests = page.requested.length;
  await page.getByRole("radio", {name: "65,536"}).first().press("ArrowLeft");
  await page.getByRole("slider", {name: "Load number"}).press("ArrowRight");
  await settled(page);
  expect([parameter(page, "context"), parameter(page, "load")]).toEqual(["16384", "2"]);
  expect(await titleOf(page, "sweep")).toContain("16,384");
  expect(await page.getByRole("radio", {name: "16,384"}).last().isChecked()).toBe(true);
  expect(await page.locator("#warp-load").innerText()).toContain("load 2 of 16");
  expect(page.requested.length).toBe(requests);

  await chooseRun(page, "gain-2");
  await page.locator(".conclusion", {hasText: "does not hold"}).waitFor();
  await page.goBack();
  await page.locator(".conclusion", {hasText: "1.50× faster"}).waitFor();
  await page.goBack();
  await page.goBack();
  await settled(page);
  expect(await titleOf(page, "ladder")).toContain("65,536");
  expect(await page.getByRole("slider", {name: "Load number"}).inputValue()).toBe("1");
});

test("the run menu takes every key, and no figure stands under a run that is still on its way", async () => {
  const page = await site.open(`${PAGE}?run=gain-4`);
  const held = [];
  await page.route("**/runs/gain-1/**", (route) => held.push(route));
  await page.getByLabel("Run", {exact: true}).focus();
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("ArrowDown");
  await expect.poll(() => held.length).toBeGreaterThan(0);
  expect(parameter(page, "run")).toBe("gain-1");
  await page.locator("#speed-up").waitFor({state: "hidden"});
  await page.unroute("**/runs/gain-1/**");
  await page.locator('[data-run="gain-1"] .conclusion', {hasText: "1.50× faster"}).waitFor();

  // Another GPU's newest run is not superseded, but this one is.
  expect(await page.locator('[data-notice="newer"]').getAttribute("data-tone")).toBe("warning");
  await chooseRun(page, "gain-3");
  await page.locator('[data-run="gain-3"] [data-notice="newer"][data-tone="plain"]').waitFor();
});

test("a control's value that the page does not offer falls back, and the address says so", async () => {
  const page = await site.open(`${PAGE}?run=gain-1&context=7&load=999&gap=x`);
  expect(["context", "load", "gap"].map((key) => parameter(page, key))).toEqual(["65536", "16", "4.5"]);
});

test.each(["gone", "../runs/gain-1/<b>x</b>"])(
  "the run %s is shown as missing, and no other in its place",
  async (id) => {
    const page = await site.open(`${PAGE}?run=${encodeURIComponent(id)}`);
    expect(await page.locator('[data-notice="missing"]').innerText()).toContain(`The run ${id} is missing`);
    expect(parameter(page, "run")).toBe(id);
    expect(await page.locator(".headline li").last().innerText()).toContain("not tested");
    expect(await page.locator("#ladder svg").count()).toBe(0);
  }
);

test("a copied review holds the verdict and a link that takes a phone to that claim, run and setting", async () => {
  const page = await site.open(`${PAGE}?run=gain-2&context=4096#the-claims`);
  await page.locator("#gain-is-at-least-1-4").getByRole("button", {name: "Copy for review"}).click();
  await page.getByRole("button", {name: "Copied"}).waitFor();
  const markdown = await page.evaluate("navigator.clipboard.readText()");
  expect(markdown).toContain("The gain is at least 1.4×");
  expect(markdown).toMatch(/\*\*refuted\*\* \| 1\.150× \(1\.148× to 1\.152×\).*95% interval \| measured \| Test GPU/);
  expect(markdown).toContain("Run gain-2, commit abc1234def");

  const phone = await site.open(/\]\((.+)\)/.exec(markdown)[1], {viewport: PHONE});
  const claim = phone.locator("#gain-is-at-least-1-4.targeted");
  expect(await claim.innerText()).toMatch(/refuted\s+measured on Test GPU\s+1\.150×/);
  expect((await claim.boundingBox()).y).toSatisfy((y) => y >= 0 && y < 100);
  expect(await phone.locator(".run-reminder").innerText()).toMatch(/gain-2.*newer run/s);
  expect(await titleOf(phone, "ladder")).toContain("4,096");
});

test("where the clipboard is closed to the page, the review is shown to be copied", async () => {
  const page = await site.open(`${PAGE}?run=gain-1`);
  await page.evaluate('Object.defineProperty(navigator, "clipboard", {value: undefined})');
  await page.getByRole("button", {name: "Copy for review"}).first().click();
  expect(await page.getByRole("dialog").getByRole("textbox").inputValue()).toContain("run=gain-1");
});

test("without JavaScript, the conclusion and verdicts can be read, and a link's preview gives no run's figures", async () => {
  const conclusion = await (await site.open(PAGE)).locator("main .conclusion").innerText();
  const page = await site.open(PAGE, {javaScriptEnabled: false});
  expect(await page.locator(".conclusion").innerText()).toBe(conclusion);
  expect(await page.locator("#gain-is-at-least-1-4").innerText()).toContain("refuted, 1.30×, a single reading");
  expect(await page.locator('meta[property="og:description"]').getAttribute("content")).toBe(
    readPage(places().siteRoot, "/findings/vectorized-loads").description
  );
  expect(await (await site.open("", {javaScriptEnabled: false})).locator("header").innerText()).toContain(conclusion);
});

test("a claim's badge is a static image of its newest verdict", async () => {
  const page = await site.open(`${PAGE}#the-claims`);
  const claim = page.locator("#vector-loads-are-128-bits");
  await claim.getByRole("button", {name: "Copy badge"}).click();
  await claim.getByRole("button", {name: "Copied"}).waitFor();
  const [, url] = /!\[.*?\]\((.+?)\)/.exec(await page.evaluate("navigator.clipboard.readText()"));
  expect(readFileSync(join(site.dir, url.slice(site.url.length)), "utf8")).toMatch(
    /supported 128 bits.*compiled for sm_/
  );
  const width = await page.evaluate(async (src) => {
    const image = Object.assign(new Image(), {src});
    await image.decode();
    return image.width;
  }, url);
  expect(width).toBeGreaterThan(100);
});

test("search finds a finding, a claim and a term, and each result leads to it", async () => {
  const page = await site.open("");
  const cases = [
    ["vectorized loads", /^Vectorized loads$/, "h1"],
    ["sanitizer memcheck", /^compute-sanitizer's memcheck/, "#sanitizer-is-clean.targeted"],
    ["A/A", /^A\/A control \(glossary\)/, "h3:target"]
  ];
  for (const [query, name, target] of cases) {
    await page.getByPlaceholder("Search").fill(query);
    await page.locator("#observablehq-search-results").getByRole("link", {name}).first().click();
    await page.waitForURL(/findings|glossary/);
    await settled(page);
    expect(await page.locator(`main ${target}`).isVisible()).toBe(true);
  }
});
