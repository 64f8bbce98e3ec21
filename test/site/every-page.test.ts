// What must hold on every page, whoever wrote it. A new page or finding is covered without a line here.

import {existsSync, readdirSync, readFileSync} from "node:fs";
import {join} from "node:path";
import {describe, expect, test} from "vitest";
import {loadFindings} from "../../loaders/findings.js";
import {places} from "../../loaders/places.js";
import {overflowOf, PHONE, seriousViolations, settled} from "../support/browser.js";
import {goTo} from "../support/page.js";
import {ONLY_PAGES, useSite} from "../support/site.js";

const site = useSite();
const pages =
  ONLY_PAGES ??
  readdirSync(places().siteRoot, {recursive: true}).flatMap((file) => /^([^.].*)\.md$/.exec(file)?.[1] ?? []);
const findings = (await loadFindings(places())).filter(({slug}) => pages.includes(`findings/${slug}`));

const RELEASED = "test/fixtures/release-0.1";

/** The anchors that a page had in release 0.1, and a value for each of its controls. */
function released(name) {
  const file = `${RELEASED}/anchors/${name}.json`;
  return existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : {anchors: [], parameters: {}};
}

/** What a number that was not there leaves behind in a sentence or a drawing. */
async function expectNoHoles(page, when) {
  const prose = await page.locator("main :is(p, li, figcaption, .figure-title, dd)").allInnerTexts();
  expect(
    prose.filter((text) => /\b(undefined|null|Infinity)\b|\[object|NaN ?(×|%|[µnm]?s\b)/.test(text)),
    when
  ).toEqual([]);
  expect(await page.locator('main svg :is([d*="NaN"], [x="NaN"], [cx="NaN"], [transform*="NaN"])').count(), when).toBe(
    0
  );
  expect(await page.locator(".observablehq--error").allInnerTexts(), when).toEqual([]);
}

async function expectAnchors(page, anchors) {
  const ids = await page.locator("main [id]:not(svg *)").evaluateAll((all) => all.map(({id}) => id));
  expect(anchors.filter((id) => !ids.includes(id))).toEqual([]);
  expect(ids.filter((id, i) => ids.indexOf(id) !== i)).toEqual([]);
  const unanchored = await page
    .locator("figure:has(.chart)")
    .evaluateAll((all) =>
      all
        .filter((each) => !each.querySelector(`a[href$="#${each.id}"]`) || !each.querySelector(".source"))
        .map(({id}) => id)
    );
  expect(unanchored).toEqual([]);
}

async function expectWholeLabels(page) {
  const cut = await page.locator(".chart svg text").evaluateAll((labels) =>
    labels.flatMap((label) => {
      const drawing = label.ownerSVGElement;
      const [own, frame] = [label, drawing].map((node) => node.getBoundingClientRect());
      const overhangs = own.width > 0 && (own.left < frame.left - 1 || own.right > frame.right + 1);
      return overhangs && getComputedStyle(drawing).overflow !== "visible" ? label.textContent : [];
    })
  );
  expect(cut).toEqual([]);
}

async function expectAccessible(page) {
  expect(await page.title()).toMatch(/Kernel Workbook$/);
  expect(await page.locator('meta[name="description"]').getAttribute("content")).toMatch(/\w+\W+\w+\W+\w+/);
  expect(await page.locator(".observablehq--error").allInnerTexts()).toEqual([]);
  expect(await seriousViolations(page)).toEqual([]);
}

// The pages share one theme, so each is checked once: on a phone in the dark, or wide and light. All must fit a phone.
const NARROW_AND_DARK = {viewport: PHONE, colorScheme: "dark"};
const guide = pages.filter((name) => name.startsWith("guide/"));
const others = pages.filter((name) => !name.startsWith("findings/") && !guide.includes(name));

test.each(others)("%s is accessible, fits a phone, and has a title and a description", async (name) => {
  const query = name === "run" ? "?run=vectorized-loads-troubled" : "";
  const page = await site.open(`${name}.html${query}`, NARROW_AND_DARK);
  if (name === "sql") await page.locator(".sql-result table").waitFor(); // its Run button changes colour until then
  expect(await overflowOf(page)).toBe(0);
  await expectAccessible(page);
  await expectAnchors(page, released(name).anchors);
});

test("the guide's pages fit a phone, and the tutorial's chart is accessible", async () => {
  const page = await site.open("guide/tutorial.html", NARROW_AND_DARK);
  await expectAccessible(page);
  expect(await page.locator(".chart [data-mark=line] path").count()).toBe(2);
  for (const name of guide.filter((each) => each !== "guide/tutorial")) {
    await page.goto(`${site.url}${name}.html`);
    expect(await overflowOf(page), name).toBe(0);
  }
});

test("every page of release 0.1 keeps its URL and its headings' anchors", () => {
  const lost = readFileSync(`${RELEASED}/headings.txt`, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(" "))
    .filter(([name]) => !ONLY_PAGES || ONLY_PAGES.includes(name))
    .flatMap(([name, ...ids]) => {
      const html = readFileSync(join(site.dir, `${name}.html`), "utf8");
      return ids.filter((id) => !html.includes(` id="${id}"`)).map((id) => `${name}#${id}`);
    });
  expect(lost).toEqual([]);
});

test("the icon is an image, and the search index gives each glossary term its anchor", async () => {
  const page = await site.open("guide/glossary.html");
  await page.evaluate('Object.assign(new Image(), {src: document.querySelector("link[rel=icon]").href}).decode()');
  const index = readdirSync(join(site.dir, "_observablehq")).find((file) => /^minisearch.*json$/.test(file));
  const {documentIds} = JSON.parse(readFileSync(join(site.dir, "_observablehq", index), "utf8"));
  const terms = Object.values(documentIds).flatMap((id) => id.split("glossary.html#")[1] ?? []);
  expect(terms).toEqual(await page.locator("main h3").evaluateAll((all) => all.map(({id}) => id)));
});

/** Ids that Plot counts up, and digits that no eye sees, would change a snapshot for nothing. */
const steady = (svg) =>
  `${svg
    .replace(/plot-(clip|marker)-\d+/g, "plot-$1")
    .replace(/\d+\.\d{4,}/g, (number) => `${Number(Number(number).toFixed(1))}`)
    .replaceAll("><", ">\n<")}\n`;

/** The notice that each variation of a run must bring. The slow tier tries them all. */
const NOTICES = {
  troubled: "failed",
  ...(import.meta.env.MODE === "slow" && {quick: "partial", filtered: "partial", compiled: "compiled"})
};

describe.each(findings)("$slug", ({slug, claims}) => {
  test("its opening chart draws without DuckDB, as its snapshot has it", async () => {
    const [oldest = ""] = readdirSync(join(places().dataDir, "runs")).filter((id) => id.includes(`-${slug}-`));
    const page = await site.open("guide/commands.html");
    await page.route(/duckdb/, () => {}); // never answered
    await page.goto(`${site.url}findings/${slug}.html?run=${oldest}`);
    const chart = page.locator(".observablehq--block:has(.opening) ~ * .chart").first();
    await expect(steady(await chart.innerHTML())).toMatchFileSnapshot(`snapshots/${slug}.svg.html`);
  });

  test("keeps its anchors and parameters, is accessible, fits a phone, and stays whole with any run", async () => {
    const {anchors, parameters} = released(slug);
    const page = await site.open(`findings/${slug}.html?${new URLSearchParams(parameters)}`);
    expect(Object.fromEntries(new URL(page.url()).searchParams)).toMatchObject(parameters);
    const controls = await page.locator("[data-linked]").evaluateAll((all) => all.map(({dataset}) => dataset.linked));
    expect(Object.keys(parameters).filter((key) => !controls.includes(key))).toEqual([]);
    await expectAnchors(page, [...anchors, ...claims.map(({id}) => id)]);
    await expectAccessible(page);
    await expectWholeLabels(page);
    await page.setViewportSize(PHONE);
    await settled(page);
    await expectWholeLabels(page);
    expect(await overflowOf(page)).toBe(0);

    const variations = Object.entries(NOTICES)
      .map(([variation, notice]) => [`${slug}-${variation}`, notice])
      .filter(([run]) => existsSync(join(site.dataDir, "runs", run))); // a finding with no measured run has none
    for (const [run, notice] of [...variations, ["gone", "missing"]]) {
      await goTo(page, `?run=${run}`);
      await page.locator(`.opening [data-notice="${notice}"]`).waitFor();
      await settled(page);
      await expectNoHoles(page, run);
      expect(await page.evaluate("window.hacked")).toBeUndefined();
      expect(await page.locator("main img[src=x]").count()).toBe(0);
    }
  });
});
