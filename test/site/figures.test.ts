import {csvParse} from "d3-dsv";
import {expect, test} from "vitest";
import {settled} from "../support/browser.js";
import {savedBy, useSite} from "../support/site.js";
import {HOSTILE} from "../support/site-runs.js";

const site = useSite();
const PAGE = "findings/vectorized-loads.html";
const save = (page, id, format) => savedBy(page, page.locator(`#${id}`).getByRole("button", {name: format}));

/** Parses as XML, and gives what a reader would see with no stylesheet at hand. */
const readSvg = (page, source) =>
  page.evaluate((text) => {
    const file = new DOMParser().parseFromString(text, "image/svg+xml");
    const words = [...file.querySelectorAll("text")].map((line) => line.textContent).join(" ");
    return {broken: file.querySelectorAll("parsererror, img, script").length, words};
  }, `${source}`);

test("every chart saves as an SVG that stands alone, in light colours even from a dark page", async () => {
  const page = await site.open(PAGE, {colorScheme: "dark"});
  await page.evaluate('document.querySelector("details:has(#stalls)").open = true');
  const ids = await page.locator("figure:has(.chart)").evaluateAll((all) => all.map(({id}) => id));
  expect(ids).toEqual(expect.arrayContaining(["speed-up", "ladder", "warp-load", "sweep", "bytes"]));
  for (const id of ids) {
    const file = await save(page, id, "SVG");
    const {broken, words} = await readSvg(page, file);
    expect(broken).toBe(0);
    expect(`${file}`).not.toMatch(/var\(|currentColor|rgb\(227, 229, 232\)/i);
    expect(words).toContain((await page.locator(`#${id} figcaption`).innerText()).slice(0, 25));
    expect(words).toMatch(new RegExp(`Evidence: (measured|reported|modelled).*run=.*#${id}$`));
  }
});

test("a chart saves as a PNG with the variants' colours in it", async () => {
  const page = await site.open(`${PAGE}?run=gain-1`);
  const png = await save(page, "ladder", "PNG");
  const colours = await page.evaluate(
    async (bytes) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d");
      canvas.drawImage(image, 0, 0);
      return [...new Set(new Uint32Array(canvas.getImageData(0, 0, image.width, image.height).data.buffer))];
    },
    [...png]
  );
  const [white, scalar, vector] = [0xffffffff, 0xff1352bd, 0xffbf5f1f]; // alpha, blue, green, red
  expect(colours).toEqual(expect.arrayContaining([white, scalar, vector]));
});

test("a chart's CSV, table, tooltip and SQL link all give its rows", async () => {
  const page = await site.open(`${PAGE}?run=gain-1&context=4096`);
  const rows = csvParse(`${await save(page, "ladder", "CSV")}`);
  expect(rows[0]).toMatchObject({
    units: expect.stringContaining("µs"),
    controls: expect.stringContaining("context: 4096")
  });
  expect(rows.map(({step, us, kind, gpu, run_id}) => [step, Math.round(1e3 * us), kind, gpu, run_id])).toEqual([
    ["scalar, NSPLIT 16", 122880, "measured", "Test GPU", "gain-1"],
    ["scalar, NSPLIT 64", 122880, "measured", "Test GPU", "gain-1"],
    ["vector, NSPLIT 64", 81920, "measured", "Test GPU", "gain-1"]
  ]);
  const ladder = page.locator("#ladder");
  await ladder.getByText("Table").click();
  expect(await ladder.locator("tbody tr").last().innerText()).toMatch(/vector, NSPLIT 64\s+vector\s+81\.9/s);
  await ladder.locator('[data-mark="bar"] rect').last().hover();
  await ladder.locator('[aria-label="tip"]', {hasText: "95% from"}).waitFor();
  const link = new URL(await ladder.getByRole("link", {name: "SQL"}).getAttribute("href"));
  expect(link.href.startsWith(`${site.url}sql.html?q=`)).toBe(true);
  const query = await site.open(link.href);
  await query.locator("#query tbody tr").first().waitFor();
  expect(csvParse(`${await save(query, "query", "CSV")}`).map(({us}) => us)).toEqual(rows.map(({us}) => us));
});

test("a hostile kernel name and label stay text on the page and in its files", async () => {
  const page = await site.open("run.html?run=against");
  expect(await page.locator(".record").innerText()).toContain(HOSTILE);
  expect(await page.locator("#timings td").first().innerText()).toBe(HOSTILE);
  expect(csvParse(`${await save(page, "timings", "CSV")}`)[0].name).toBe(`'${HOSTILE}`);
  expect(await readSvg(page, await save(page, "against", "SVG"))).toMatchObject({
    broken: 0,
    words: expect.stringContaining("<img")
  });
  expect(await page.evaluate("window.hacked")).toBeUndefined();
});

test("a claim's history is fetched on demand, by GPU, with its flips marked", async () => {
  const page = await site.open(`${PAGE}?run=gain-1#vector-is-faster`);
  expect(page.requested.filter((url) => url.includes("history/"))).toEqual([]);
  await page.locator("#vector-is-faster").getByText("Readings and history").click();
  const rows = csvParse(`${await save(page, "vector-is-faster-history", "CSV")}`);
  expect(
    rows.filter(({run_id}) => run_id.startsWith("gain-")).map(({gpu, verdict, flipped}) => [gpu, verdict, flipped])
  ).toEqual([
    ["Test GPU", "supported", "false"],
    ["Test GPU", "refuted", "true"],
    ["Other GPU", "refuted", "false"],
    ["Test GPU", "supported", "true"]
  ]);
  const labels = await page.locator("#vector-is-faster-history svg text").allTextContents();
  expect(labels).toEqual(expect.arrayContaining(["measured on Test GPU", "measured on Other GPU"]));
  expect(labels.filter((label) => label === "flip")).toHaveLength(
    rows.filter(({flipped}) => flipped === "true").length
  );
});

test("in print, a finding is dark on white and keeps its charts, but not its menu or tools", async () => {
  const page = await site.open(PAGE, {colorScheme: "dark"});
  await page.emulateMedia({media: "print"});
  await settled(page);
  expect(await page.evaluate("getComputedStyle(document.documentElement).backgroundColor")).toBe("rgb(255, 255, 255)");
  expect(await page.locator("#speed-up svg").first().isVisible()).toBe(true);
  expect(await page.locator(":is(nav, button, .anchor):visible").count()).toBe(0);
});

test("a chart that waits for its query says so, and offers no code yet", async () => {
  const page = await site.open("guide/commands.html");
  await page.route(/duckdb/, () => {}); // never answered
  await page.goto(site.url + PAGE);
  const fold = page.locator("[data-querying] .observablehq--block:has(> observablehq-loading) + .working").first();
  await fold.waitFor();
  expect(await fold.evaluate((own) => getComputedStyle(own, "::before").content)).toContain("Running");
  expect(await fold.locator("summary").isVisible()).toBe(false);
});
