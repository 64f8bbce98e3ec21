import {createMarkdownIt, parseMarkdown} from "@observablehq/framework/dist/markdown.js";
import {expect, test} from "vitest";
import {foldWorking} from "../../loaders/site/pages/working.js";

const cell = (info, code) => `\`\`\`${info}\n${code}\n\`\`\`\n`;

function foldsOf(...cells) {
  const md = createMarkdownIt();
  foldWorking(md);
  const {body} = parseMarkdown(cells.join("\n"), {md, path: "/page"});
  return Array.from(body.matchAll(/<details class="working">.*?<code>(.*?)<\/code>/gs), ([, code]) => code);
}

const [setUp, control, query, chart] = [
  cell("js", "import {figure, sql} from './notebook.js';"),
  cell("js", "const n = view(Inputs.range());"),
  cell("sql id=rows", `SELECT \${n} AS x`),
  cell("js", "display(figure(title, rows, {}));")
];

test("a chart's fold holds the cells that it needs through any chain, and no other", () => {
  const [fold, ...others] = foldsOf(setUp, control, cell("js", "const unused = 1;"), query, chart);
  expect(others).toEqual([]);
  expect(fold.replaceAll("&#39;", "'")).toBe([control, query, chart, setUp].join("\n"));
});

test("a cell that shows its own code, or draws nothing, has no fold", () => {
  expect(foldsOf(cell("js echo", "Plot.plot({})"), cell("js", "const marks = [Plot.frame()];"))).toEqual([]);
});

test("markup in a cell stays text", () => {
  expect(foldsOf(cell("js", "Plot.plot({title: `</code><img>`})"))[0]).not.toContain("<img");
});
