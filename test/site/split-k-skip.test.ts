import {expect, test} from "vitest";
import {chartLabels, says} from "../support/page.js";
import {useSite} from "../support/site.js";

const site = useSite();

test("the picks follow the shape in the URL, and the map follows the policy without a fetch", async () => {
  const page = await site.open("findings/split-k-skip.html?m=1&n=512&k=16384");
  // ⌈¾ × 188 / 4⌉ = 36, lowered until it divides 128 K blocks.
  await says(page, "#picks").toMatch(/4 tiles\. On 188 SMs, the heuristic picks 32 splits.*skip rule 1\./s);
  expect(await page.locator("#map [data-mark=cell] rect").count()).toBe(90 + 1); // and the chosen shape's outline
  const worstLoss = async () => {
    const labels = await chartLabels(page, "map");
    return Math.max(1, ...labels.filter((label) => label.endsWith("×")).map(Number.parseFloat));
  };
  const underSkip = await worstLoss();

  const fetched = page.requested.length;
  await page.getByRole("radio", {name: "heuristic"}).check();
  await says(page, "#map .figure-title").toContain("heuristic");
  expect(await worstLoss()).toBeLessThan(underSkip);
  expect(page.requested.length).toBe(fetched);
});

test("the calculator starts at 43 layers, and needs no measurement", async () => {
  const page = await site.open("findings/split-k-skip.html?run=split-k-skip-compiled");
  await says(page, "#calculator").toMatch(/43 layers.*reported on the RTX PRO 6000\s+9\.20\s+0\.396\s+51\.0/s);
  expect(await page.locator("#calculator").innerText()).not.toContain("measured on");

  await page.locator("[data-linked=layers] [type=number]").fill("1");
  await says(page, "#calculator").toMatch(/1 layer\b.*yours\s+9\.20\s+0\.00920\s+50\.0/s);
});
