import {csvParse} from "d3-dsv";
import {describe, expect, test} from "vitest";
import {PHONE, settled} from "../support/browser.js";
import {savedBy, useSite} from "../support/site.js";

const site = useSite();
const PAGE = "findings/vectorized-loads.html?run=gain-1";

/** Every figure's markup, but for empty attributes, their order, and the numbers that Plot gives its markers. */
const figuresOf = (page) =>
  page.locator("main .figure").evaluateAll((figures) => {
    const describe = (node) => {
      if (!(node instanceof Element)) return node.nodeValue;
      const attributes = [...node.attributes].map(({name, value}) => value && ` ${name}=${value}`).sort();
      return `<${node.nodeName}${attributes.join("")}>${[...node.childNodes].map(describe).join("")}</>\n`;
    };
    return figures.map((figure) => describe(figure).replace(/(plot-(marker|clip))-\d+/g, "$1"));
  });

/** Chooses without a pointer, as a keyboard would, with the figure in view. */
async function choose(page, figure, name, value) {
  await page.locator(`#${figure}`).scrollIntoViewIfNeeded();
  await settled(page);
  await page.locator(`input[name=${name}][value="${value}"]`).first().dispatchEvent("click");
  await settled(page);
}

test.each(["vectorized-loads", "block-h", "target-ctas", "split-k-skip", "bottleneck-shift"])(
  "after every control of %s has moved, its figures are those of a fresh load",
  async (slug) => {
    const page = await site.open(`findings/${slug}.html`);
    const before = await figuresOf(page);
    await page.locator("main .control:has(input, select)").evaluateAll(async (controls) => {
      const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      for (const control of [...controls, ...controls.filter((_, i) => i % 2)]) {
        control.scrollIntoView();
        for (let i = 0; i < 3; i++) await frame();
        const radios = [...control.querySelectorAll("[type=radio]")];
        const next = radios[(radios.findIndex(({checked}) => checked) + 1) % radios.length];
        const field = next ?? control.querySelector("[type=range], select");
        if (next) next.checked = true;
        else if (field.type === "range") field.stepUp(field.value === field.max ? -3 : 3);
        else field.selectedIndex = field.selectedIndex === 0 ? 1 : 0;
        for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, {bubbles: true}));
        await frame();
      }
    });
    const fresh = await figuresOf(await site.open(page.url()));
    expect(fresh).not.toEqual(before);
    await page.bringToFront();
    await expect.poll(() => figuresOf(page), {timeout: 30_000}).toEqual(fresh);
  }
);

test("a chart in view is redrawn at once and in place, and one out of view before any print", async () => {
  const page = await site.open(PAGE);
  await page.locator("#ladder").scrollIntoViewIfNeeded();
  await settled(page);
  const seen = await page.evaluate(async () => {
    const [ladder, sweep] = ["ladder", "sweep"].map((id) => document.getElementById(id));
    const [drawing, height] = [ladder.querySelector("svg"), sweep.clientHeight];
    const [ladderText, sweepText] = [drawing.textContent, sweep.textContent];
    await new Promise((changed) => {
      new MutationObserver(changed).observe(sweep, {attributeFilter: ["aria-busy"]});
      document.querySelector('input[name=context][value="4096"]').click();
    });
    await new Promise(requestAnimationFrame);
    const inView = {kept: drawing.isConnected, changed: drawing.textContent !== ladderText};
    const waiting = {sameRoom: sweep.clientHeight === height};
    dispatchEvent(new Event("beforeprint"));
    return {inView, waiting, printed: {changed: sweep.textContent !== sweepText, busy: sweep.ariaBusy}};
  });
  expect(seen).toEqual({
    inView: {kept: true, changed: true},
    waiting: {sameRoom: true},
    printed: {changed: true, busy: null}
  });
});

describe("a redrawn chart", () => {
  const TIP = '#ladder [aria-label="tip"]';
  async function lastBar(page) {
    const {x, y, width, height} = await page.locator('#ladder [data-mark="rect"] rect').last().boundingBox();
    return [x + width / 2, y + height / 2];
  }

  test("gives the new rows in its open table, its files and its tooltip", async () => {
    const page = await site.open(PAGE);
    const ladder = page.locator("#ladder");
    await ladder.getByText("Table").click();
    await choose(page, "ladder", "context", 4096);
    expect(await ladder.locator("tbody tr").last().innerText()).toContain("81.9 µs");
    const save = async (name) => `${await savedBy(page, ladder.getByRole("button", {name}))}`;
    expect(csvParse(await save("CSV")).map(({estimate}) => Math.round(estimate))).toEqual([122880, 122880, 81920]);
    expect(await save("SVG")).toContain("81.9 µs");
    await page.mouse.move(...(await lastBar(page)));
    await page.locator(TIP, {hasText: "81.9 µs"}).waitFor();
  });

  test("shows its tooltip at the first tap", async () => {
    const page = await site.open(PAGE, {viewport: PHONE, hasTouch: true});
    await choose(page, "ladder", "context", 4096);
    await page.touchscreen.tap(...(await lastBar(page)));
    await expect.poll(() => page.locator(TIP).textContent(), {timeout: 30_000}).toContain("81.9 µs");
  });

  test("keeps its tooltip working under a pointer that rests on it", async () => {
    const page = await site.open(PAGE);
    await page.locator("#ladder").scrollIntoViewIfNeeded();
    const [x, y] = await lastBar(page);
    await page.mouse.move(x, y);
    await choose(page, "ladder", "context", 4096);
    await page.mouse.move(x + 2, y);
    await expect.poll(() => page.locator(TIP).textContent(), {timeout: 30_000}).toContain("81.9 µs");
  });
});

test("a live sentence keeps its height while a control moves, and gives it up when the window widens", async () => {
  const page = await site.open("findings/block-h.html", {viewport: PHONE});
  const sentence = page.locator("#occupancy");
  const height = () => sentence.evaluate(({clientHeight}) => clientHeight);
  const tall = await height();
  await sentence.evaluate((paragraph) => paragraph.replaceChildren("Short."));
  await settled(page);
  expect(await height()).toBe(tall);
  await page.setViewportSize({width: 1280, height: 900});
  await expect.poll(height, {timeout: 30_000}).toBeLessThan(40);
});
