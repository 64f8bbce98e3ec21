import {expect, test} from "vitest";
import {says} from "../support/page.js";
import {useSite} from "../support/site.js";

const site = useSite();

const set = (page, key, value) => page.locator(`[data-linked=${key}] [type=range]`).fill(`${value}`);
const loadsOn = async (page) =>
  (await page.locator("#load-map [data-mark=text] text").allTextContents()).map((text) => Number(text) || 0);
const total = (loads) => loads.reduce((a, b) => a + b, 0);

test("the stand-in's steps stand beside the team's, and the calculator shows when the bottleneck moves", async () => {
  const page = await site.open("findings/bottleneck-shift.html");
  // Two kernels at four batches, at two top-k.
  expect(await page.locator("#measured-step-time [data-mark=dot] circle").count()).toBe(16);

  // 80 tokens in 96.04 − 51.2 / 2 ms, then in 96.04 − 51.2 × 3 / 4 ms.
  await says(page, "#outcome").toMatch(/833 to 1,136 tok\/s.*stays the longer kernel up to 3\.22×/s);
  await set(page, "speedup", 4);
  await says(page, "#outcome").toMatch(/to 1,388 tok\/s.*Past 3\.22×/s);
  await page.getByRole("radio", {name: "experts"}).check();
  await says(page, "#outcome").toMatch(/to 951 tok\/s.*before and after/s);
  await page.goBack();
  await says(page, "#outcome").toContain("1,388 tok/s");
});

test("the loads follow their controls, a link shows the same step again, and one expert is singular", async () => {
  const page = await site.open("findings/bottleneck-shift.html?seed=7&step=3");
  const first = await loadsOn(page);
  expect([first.length, total(first)]).toEqual([8, 72]);
  await says(page, "#balance").toMatch(/busiest GPU gets 1\.[45]\d+×.*exact chance is 0\.04\d+%/);

  await set(page, "step", 4);
  await expect.poll(() => loadsOn(page), {timeout: 20_000}).not.toEqual(first);
  await page.goBack();
  await expect.poll(() => loadsOn(page), {timeout: 20_000}).toEqual(first);

  await page.getByText("Change the layer").click();
  await set(page, "tokens", 1);
  await set(page, "top", 1);
  await says(page, "#balance").toMatch(/uses 1 expert on average.*idle in 1,000 of.*is 100%/);
  expect(total(await loadsOn(page))).toBe(1);
});
