// The parts of a redraw that need a browser but no site.

import {build} from "esbuild";
import fc from "fast-check";
import {afterAll, beforeAll, expect, test} from "vitest";
import {launchChromium} from "../support/browser.js";

const MODULES = ["patch", "figure-box", "figure"];
let [browser, page] = [];

beforeAll(async () => {
  const {outputFiles} = await build({
    stdin: {contents: MODULES.map((name) => `export * from "./${name}.ts";`).join(""), resolveDir: "src/components"},
    alias: Object.fromEntries(["htl", "d3", "arquero", "@observablehq/plot"].map((name) => [`npm:${name}`, name])),
    ...{bundle: true, write: false, globalName: "parts", define: {"import.meta.url": '"http://localhost/a/b/c.js"'}}
  });
  browser = await launchChromium();
  page = await browser.newPage();
  await page.setContent("<main></main>");
  await page.addScriptTag({content: outputFiles[0].text});
});
afterAll(() => browser?.close());

const {markup} = fc.letrec((tie) => ({
  markup: fc
    .array(fc.oneof({maxDepth: 4}, fc.constantFrom("a", "b", "&lt;i&gt;"), tie("element")), {maxLength: 4})
    .map((all) => all.join("")),
  element: fc
    .tuple(
      fc.constantFrom("g", "text", "use"),
      fc.dictionary(fc.constantFrom("x", "fill", "viewBox", "xlink:href"), fc.constantFrom("", "1", "2")),
      tie("markup")
    )
    .map(([tag, attributes, inside]) => {
      const written = Object.entries(attributes).map(([name, value]) => ` ${name}="${value}"`);
      return `<${tag}${written.join("")}>${inside}</${tag}>`;
    })
}));

test("a patched drawing equals its model, and the model is untouched", async () => {
  const pairs = fc.sample(fc.tuple(markup, markup), {seed: 1, numRuns: 300});
  const wrong = await page.evaluate(
    (pairs) =>
      pairs.filter((pair) => {
        const [shown, model, copy] = [...pair, pair[1]].map(
          (inside) => document.createRange().createContextualFragment(`<svg>${inside}</svg>`).firstChild
        );
        parts.patch(shown, model);
        return !shown.isEqualNode(copy) || !model.isEqualNode(copy);
      }),
    pairs
  );
  expect(pairs.filter(([a, b]) => a !== b).length).toBeGreaterThan(200);
  expect(wrong).toEqual([]);
});

/** Redraws one figure with each of the values in turn, as a cell would, and gives what it shows after each. */
const shownAfter = (id, values, {below = 0} = {}) =>
  page.evaluate(
    async ({id, values, below}) => {
      const cell = document.createElement("div");
      cell.style.marginTop = `${below}px`;
      document.querySelector("main").replaceChildren(cell);
      const pause = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done, 20)));
      const shown = [];
      for (const value of values) {
        const chart = () => {
          if (value === "fails") throw new Error("<b>no chart</b>");
          return Object.assign(document.createElement("div"), {textContent: `chart of ${value}`});
        };
        const options = {
          id,
          title: id,
          caption: "",
          sources: [],
          rows: value ? [{value}] : [],
          empty: "nothing",
          chart
        };
        parts.redraw(
          (figure) => cell.replaceChildren(figure),
          () => parts.figure(options)
        );
        do await pause();
        while (cell.querySelector("[aria-busy]"));
        shown.push(cell.querySelector(".chart, .empty").textContent);
      }
      return shown;
    },
    {id, values, below}
  );

test.each([0, 5000])("a figure %i pixels down can lose its rows and get them back", async (below) => {
  const shown = await shownAfter(`rows-${below}`, ["a", "", "b", "c"], {below});
  expect(shown).toEqual(["chart of a", "nothing", "chart of b", "chart of c"]);
});

test("a chart that fails while out of view says why, and recovers", async () => {
  const shown = await shownAfter("late", ["a", "fails", "b"], {below: 5000});
  expect(shown).toEqual(["chart of a", "<b>no chart</b>", "chart of b"]);
});

test("a figure that is made anew out of view keeps its room, and is drawn before any print", async () => {
  await shownAfter("anew", ["a"], {below: 5000});
  const {height, waiting, printed} = await page.evaluate(async () => {
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const stateOf = (figure) => ({drawn: figure.textContent.includes("chart of b"), height: figure.clientHeight});
    const chart = () => Object.assign(document.createElement("div"), {textContent: "chart of b"});
    const old = document.getElementById("anew");
    const height = old.clientHeight;
    const made = parts.figure({id: "anew", title: "anew", caption: "", sources: [], rows: [{value: "b"}], chart});
    old.replaceWith(made);
    const waiting = stateOf(made);
    dispatchEvent(new Event("beforeprint"));
    return {height, waiting, printed: stateOf(made)};
  });
  expect(height).toBeGreaterThan(0);
  expect({waiting, printed}).toEqual({waiting: {drawn: false, height}, printed: {drawn: true, height}});
});
