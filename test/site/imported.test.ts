import {writeFileSync} from "node:fs";
import {join} from "node:path";
import {gzipSync} from "node:zlib";
import {describe, expect, test} from "vitest";
import {overflowOf, PHONE, seriousViolations, settled} from "../support/browser.js";
import {testFolder} from "../support/folders.js";
import {MARKUP, TAIL_TRACE} from "../support/import-runs.js";
import {EVERY_FORMAT, traceOf} from "../support/imports.js";
import {goTo} from "../support/page.js";
import {savedBy, useSite} from "../support/site.js";

const site = useSite();
const cellsOf = (page, figure) =>
  page
    .locator(`#${figure} tbody tr`)
    .evaluateAll((rows) =>
      rows.map((row) => [...row.cells].map((cell) => (cell.querySelector("summary") ?? cell).textContent))
    );

async function choose(page, name, content) {
  await page
    .locator("input[type=file]")
    .setInputFiles({name, mimeType: "application/octet-stream", buffer: Buffer.from(content)});
  await page.locator(`.imported .lede:text-is("${name}"), [data-notice=refused]:has-text("${name}")`).waitFor();
  await settled(page);
}

describe("an imported run's page", () => {
  test("shows top kernels, shapes and waves from the summary alone, and points out a nearly empty last wave", async () => {
    const page = await site.open("run.html?run=import-tail");
    expect(await page.locator(".conclusion").innerText()).toBe(
      "3,001 launches of 2 kernels, with 200 ms of kernel time. The largest share, 90%, goes to attend<64>."
    );
    expect(await page.locator("#top-kernels svg").textContent()).toContain("180 ms");
    expect((await cellsOf(page, "launch-shapes"))[0].slice(0, 6)).toEqual([
      "attend<64>",
      "133×2",
      "256",
      "128",
      "0",
      "3,000"
    ]);
    expect(await cellsOf(page, "occupancy")).toEqual([
      ["attend<64>", "266", "2", "1.01", "nearly empty: 1%", "50%", "registers"],
      [MARKUP, "264", "2", "1", "100%", "100%", "registers"]
    ]);
    expect(await page.locator("[data-notice=tail]").innerText()).toContain(
      "attend<64> runs 266 blocks in 2 waves, and the last is 1% full"
    );
    expect(page.requested.filter((url) => url.includes("measurements"))).toEqual([]);
    expect(await page.evaluate("window.hacked")).toBeUndefined();
    expect(await seriousViolations(page)).toEqual([]);
  });

  test("draws serving throughput and latency against concurrency", async () => {
    const page = await site.open("run.html?run=import-sglang");
    await page.locator("#throughput summary").click();
    await page.locator("#throughput tbody").waitFor();
    expect(await cellsOf(page, "throughput")).toEqual([
      ["1", "100", "1"],
      ["8", "640", "1"],
      ["64", "2,900", "1"]
    ]);
    expect(await page.locator("#first-token .figure-title").innerText()).toContain(
      "Time to first token against concurrency"
    );
  });

  test("warns of failed requests", async () => {
    const page = await site.open("run.html?run=import-failed");
    expect(await page.locator("[data-notice=import-warning]").innerText()).toContain(
      "completed only 32 of 40 requests"
    );
  });
});

describe("the drop page", () => {
  test("shows every format as its stored run's page does, fits a phone, and sends nothing", async () => {
    const page = await site.open("import.html", {viewport: PHONE});
    const stored = await site.open("run.html", {viewport: PHONE});
    await page.locator(".drop-zone").waitFor();
    const requests = page.requested.length;
    const shownOn = (page) =>
      page.locator(".imported :is(.conclusion, .notice, figure .table, figure .chart)").allTextContents();
    for (const [format, text] of Object.entries(EVERY_FORMAT)) {
      await choose(page, `${format}.gz`, gzipSync(text));
      await goTo(stored, `?run=import-${format}`);
      await stored.locator(`[data-run="import-${format}"] figure`).first().waitFor();
      await settled(stored);
      expect(await shownOn(page), format).toEqual(await shownOn(stored));
      expect(await overflowOf(page), format).toBe(0);
      expect(await page.locator('main svg [d*="NaN"], main a[href*="sql.html"]').count(), format).toBe(0);
    }
    expect(page.requested.slice(requests)).toEqual([]);
  });

  test("saves every row of a long table", async () => {
    const page = await site.open("import.html");
    const lines = Array.from({length: 400}, (_, i) => `${i + 1},2.5\n`);
    await choose(page, "long.csv", `N,ours (ms)\n${lines.join("")}`);
    const csv = await savedBy(page, page.locator("#metric-1").getByRole("button", {name: "CSV"}));
    expect(String(csv).trim().split("\n")).toHaveLength(401);
  });

  test("takes a file that is dropped anywhere", async () => {
    const page = await site.open("import.html");
    await page.locator(".drop-zone").waitFor();
    const dataTransfer = await page.evaluateHandle((text) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], "trace.json"));
      return transfer;
    }, TAIL_TRACE);
    await page.dispatchEvent("main h1", "drop", {dataTransfer});
    expect(await page.locator("[data-notice=tail]").innerText()).toContain("266 blocks");
  });

  test("says why it refuses a file, and takes a unit that the file lacks", async () => {
    const page = await site.open("import.html");
    await choose(page, "cpu.json", traceOf([]));
    expect(await page.locator("[data-notice=refused]").innerText()).toContain(
      "cpu.json: this PyTorch trace holds no GPU kernel"
    );
    await choose(page, "bare.csv", "N,ours\n1,2.5\n");
    await page.locator("input[name=unit]").fill("ms");
    await page.keyboard.press("Tab");
    expect(await page.locator("#metric-1 svg").textContent()).toContain("2.50 ms");
    await choose(page, "next.csv", "N,ours\n1,7.5\n");
    expect(await page.locator("[data-notice=refused]").innerText()).toContain("no unit is given");
    expect(await page.locator("input[name=unit]").inputValue()).toBe("");
  });

  test("reads a file again when it is chosen after an edit", async () => {
    const page = await site.open("import.html");
    const file = join(testFolder(), "times.csv");
    for (const ms of ["2.50", "7.50"]) {
      writeFileSync(file, `N,ours (ms)\n1,${ms}\n`);
      await page.locator("input[type=file]").setInputFiles(file);
      await page.locator(`#metric-1 svg:has-text("${ms} ms")`).waitFor();
      expect(await page.locator("input[type=file]").inputValue()).toBe("");
    }
  });
});
