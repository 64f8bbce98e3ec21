import {expect, test} from "vitest";
import {chartLabels} from "../support/page.js";
import {chooseRun, savedBy, useSite} from "../support/site.js";

const site = useSite();

test("a loss is named, counted and drawn, and the roofline uses the run's own ceilings", async () => {
  const page = await site.open("scoreboard.html?gemm=one-loss&suite=gemm-fp8");
  expect(await page.locator(".conclusion").innerText()).toContain("cuBLASLt at 1 shape of gemm-bf16");
  // The mean is (1.5⁶ × 0.8) to the power 1/7, and 10 µs is 25% more than 8.
  const standing = page.locator("#standings tr", {hasText: "gemm-bf16"});
  expect(await standing.innerText()).toMatch(/1\.37×.*6 of 7\s+1\s+25% slower/s);
  expect(await chartLabels(page, "gemm-bf16-times")).toEqual(expect.arrayContaining(["25% slower", "1.50× faster"]));
  const csv = String(await savedBy(page, page.locator("#gemm-fp8-times").getByRole("button", {name: "CSV"})));
  expect(csv).toMatch(/32x8192x1024,cublas,10,8,20,0\.8,.*Test H100,one-loss/);
  expect(await chartLabels(page, "roofline")).toEqual(expect.arrayContaining(["DRAM 2 TB/s", "mma.sync 500"]));
});

test("an absent kernel keeps its shapes and gives its reason, and a missing run has no stand-in", async () => {
  const page = await site.open("scoreboard.html?attention=no-triton&gemm=gone");
  expect(await page.locator("#absent").innerText()).toContain("python3 is not installed.");
  expect((await chartLabels(page, "attention-times")).filter((text) => text === "not compared")).toHaveLength(11);
  expect(await page.locator('[data-notice="missing"]').innerText()).toContain("gone");
  expect(await page.locator("#gemm-bf16-times .chart").count()).toBe(0);

  await chooseRun(page, "one-loss", '[data-finding="split-k-skip"]');
  await page.locator("#gemm-bf16-times .chart").waitFor();
  const {searchParams} = new URL(page.url());
  expect([searchParams.get("attention"), searchParams.get("gemm")]).toEqual(["no-triton", "one-loss"]);
});

test("without the baseline, the finding claims no lead over it", async () => {
  const page = await site.open("findings/attention-peers.html?run=no-triton");
  expect(await page.locator(".conclusion").innerText()).toContain("does not time");
  expect(await page.locator("#standings").innerText()).toContain("python3 is not installed.");
  expect(await page.locator("#attention-times .chart, #tuning table").count()).toBe(0);
});

test("with one library of the two, the finding gives its version and our loss to it, and notes the other", async () => {
  const page = await site.open("findings/attention-peers.html?run=one-library");
  // The wide suite's mean is (1.5¹¹ × 0.8) to the power 1/12.
  expect(await page.locator(".conclusion").innerText()).toContain("1.50×, and 1.42× on the wide suite");
  const standings = await page.locator("#standings").innerText();
  expect(standings).toContain("loses to FlashMLA at 1 of 20 shapes, and is 25% slower at causal-q2-h128-b128");
  expect(standings).toContain("does not compare it with FlashInfer. The host's Python does not have it.");
  expect(await page.locator("main").innerText()).toContain("This run used flashmla 9.9.");
  expect(await chartLabels(page, "ladder")).toEqual(expect.arrayContaining(["FlashMLA", "256 rows"]));
});
