import {expect, test} from "vitest";
import {useSite} from "../support/site.js";

const site = useSite();
const says = (page, selector) => expect.poll(() => page.locator(selector).innerText(), {timeout: 20_000});
const slider = (page, name) => page.getByRole("slider", {name});
const loadsOn = async (page) =>
  (await page.locator("#load-map .chart text").allTextContents()).flatMap((text) =>
    text === "idle" ? 0 : /^load /.test(text) ? Number(text.slice(5)) : []
  );
const total = (loads) => loads.reduce((a, b) => a + b);

test("a finding with no kernels asks for no run, and its calculator shows when the bottleneck moves", async () => {
  const page = await site.open("findings/bottleneck-shift.html");
  expect(await page.locator("#run-picker, .opening .notice").count()).toBe(0);
  expect(await page.locator("main").innerText()).not.toMatch(/workbook capture|and history/);
  expect(new URL(page.url()).searchParams.has("run")).toBe(false);
  const kinds = await page
    .locator("figure:not(#step-time) .source")
    .evaluateAll((all) => all.map((tag) => tag.dataset.kind));
  expect(new Set(kinds)).toEqual(new Set(["modelled"]));

  // 80 tokens in 96.04 − 51.2 / 2 ms, then in 96.04 − 51.2 × 3 / 4 ms.
  await says(page, "#outcome").toMatch(/833 tok\/s to 1,136 tok\/s.*still attention.*past 3\.22×/);
  await slider(page, "Speed-up").fill("4");
  await says(page, "#outcome").toMatch(/to 1,388 tok\/s.*has moved to the expert GEMMs/);
  await page.getByRole("radio", {name: "experts"}).check();
  await says(page, "#outcome").toMatch(/to 951 tok\/s.*is attention, before and after/);
  await page.goBack();
  await says(page, "#outcome").toContain("1,388 tok/s");
});

test("the load map follows its controls, and a link shows the same step again", async () => {
  const page = await site.open("findings/bottleneck-shift.html?seed=7&step=3");
  const first = await loadsOn(page);
  expect([first.length, total(first)]).toEqual([8, 72]);
  await says(page, "#balance").toMatch(/busiest GPU gets 1\.(4|5)\d×.*closed form gives 0\.04\d+%/);

  await slider(page, "Seed").fill("8");
  await expect.poll(() => loadsOn(page), {timeout: 20_000}).not.toEqual(first);
  await says(page, "#skew figcaption").toContain("seed 8");
  await page.goBack();
  await expect.poll(() => loadsOn(page), {timeout: 20_000}).toEqual(first);

  await page.getByRole("radiogroup", {name: "GPUs"}).getByRole("radio", {name: "16"}).check();
  await slider(page, "Tokens a step").fill("1");
  await says(page, "#balance").toMatch(/idle in 1,000 of the steps.*closed form gives 100%/);
  const few = await loadsOn(page);
  expect([few.length, total(few)]).toEqual([16, 8]);
});

test("the load map's tooltip names the expert under the pointer", async () => {
  const page = await site.open("findings/bottleneck-shift.html?gpus=8&experts=64");
  await page.locator("#load-map .chart").hover({position: {x: 4, y: 24}});
  const tip = page.locator('#load-map [aria-label="tip"]');
  await expect.poll(() => tip.textContent(), {timeout: 20_000}).toMatch(/expert 0, on GPU 0\W*\d+ tokens?/);
});
