import {expect, test} from "vitest";
import {settled} from "../support/browser.js";
import {workbook} from "../support/command.js";
import {useSite} from "../support/site.js";

const site = useSite();

test("the page and the command agree on two runs, and the page names the flipped verdict", async () => {
  const {stdout} = await workbook(["compare", "gain-1", "gain-2", "--json", "--data", site.dataDir]);
  const worse = JSON.parse(stdout).filter(({verdict}) => verdict === "worse");
  expect(worse.map(({variant}) => variant)).toEqual(Array(6).fill("vector"));
  expect(worse[0].ratio).toBeCloseTo(1.5 / 1.15, 3);

  const page = await site.open("compare.html?a=gain-1&b=gain-2");
  expect(await page.locator(".conclusion").innerText()).toContain("6 worse and 6 same");
  expect(await page.locator(".flips li").first().innerText()).toMatch(
    /at least 1\.3× faster.*supported in A.*refuted in B/s
  );
  expect(await page.locator("[data-notice]").count()).toBe(0);
  await page.getByRole("button", {name: "Copy for review"}).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /vector-is-faster \| supported \| refuted.*a=gain-1&b=gain-2/s
  );

  await page.getByLabel("Run B").selectOption({label: "vectorized-loads · 2002-01-03 00:00 UTC · Other GPU"});
  await settled(page);
  expect(page.url()).toContain("b=gain-3");
  expect(await page.locator("[data-notice]").innerText()).toContain("The GPUs differ (Test GPU and Other GPU)");
});

test("a missing run is shown as missing", async () => {
  const page = await site.open("compare.html?a=no-such-run&b=gain-2");
  expect(await page.locator("[data-notice=missing]").innerText()).toContain("no-such-run");
  expect(await page.locator("#largest-changes").count()).toBe(0);
});

test("a label names a run, and a failed check leads the page and the text for a review", async () => {
  const page = await site.open("compare.html?a=Wider+still&b=vectorized-loads-troubled");
  expect(page.url()).toContain("a=gain-4");
  expect(await page.locator("[data-notice]").first().innerText()).toMatch(/^In B, \S+ failed its correctness check/);
  await page.getByRole("button", {name: "Copy for review"}).click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(/^> \*\*Failed:\*\* In B/);
});

test("the list of runs leads to a comparison, of two that are ticked or with the previous on that GPU", async () => {
  const page = await site.open("runs.html?finding=vectorized-loads");
  const search = async (link) => new URL(await link.getAttribute("href")).search;
  const previous = page.locator("tr", {hasText: "gain-4"}).getByRole("link", {name: "with previous"});
  expect(await search(previous)).toBe("?a=gain-2&b=gain-4");
  for (const id of ["gain-3", "gain-1"]) await page.getByLabel(`Compare ${id}`).check();
  expect(await search(page.getByRole("link", {name: "Compare the two"}))).toBe("?a=gain-1&b=gain-3");
});

test("with no run named, it opens on two that hold times", async () => {
  const page = await site.open("compare.html");
  expect(await page.locator(".conclusion").innerText()).toMatch(/\d+ (same|better|worse|inconclusive)/);
});

test("an import is listed by its label, and is offered no previous run of another format", async () => {
  const page = await site.open("runs.html?kind=imported");
  expect(await page.locator("tr", {hasText: "steps-32-1"}).innerText()).toContain("stepped");
  expect(await page.locator("tr", {hasText: "import-ptxas"}).getByRole("link", {name: "with previous"}).count()).toBe(
    0
  );
  expect(await page.locator(".run-list .table").evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
});
