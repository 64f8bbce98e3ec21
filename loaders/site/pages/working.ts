// Folds each chart's working away under it: its cell, and every cell that it needs, ready to paste into another page.

import {escapeMarkup} from "./markup.js";

interface Fence {
  info: string;
  content: string;
}

/** A cell, as Framework has parsed it. */
interface Code {
  id: string;
  node: {declarations: {name: string}[] | null; references: {name: string}[]; imports: unknown[]; expression: boolean};
}

type Page = {code: Code[]};
type Cell = Code & {markdown: string};

/** As much of markdown-it as is used here. */
export interface Renderer {
  render(tokens: unknown[], options: unknown, page: Page): string;
  rules: {fence(tokens: Fence[], index: number, options: unknown, page: Page, self: unknown): string};
}

const DRAWS = /^(figure|tableFigure|claimFigure|Plot)$/;

const uses = ({node}: Code, name: string | RegExp): boolean => node.references.some((used) => used.name.match(name));
const showsChart = (cell: Code): boolean => uses(cell, DRAWS) && (cell.node.expression || uses(cell, /^display$/));

/** In the page's order, but with the cells that import last, since a reader opens this for the chart. */
function workingOf(chart: Cell, cells: Cell[]): string {
  const needed = new Set([chart]);
  for (const {node} of needed) {
    const names = new Set(node.references.map(({name}) => name));
    for (const other of cells) if (other.node.declarations?.some(({name}) => names.has(name))) needed.add(other);
  }
  const isSetUp = (cell: Cell): number => Number(cell !== chart && cell.node.imports.length > 0);
  const markdown = cells
    .filter((cell) => needed.has(cell))
    .sort((a, b) => isSetUp(a) - isSetUp(b))
    .map((cell) => cell.markdown);
  return `<details class="working"><summary>Code</summary><pre data-language="md" tabindex="0"><code>${escapeMarkup(markdown.join("\n"))}</code></pre></details>\n`;
}

/** A cell that says `echo`, or `echo=false`, is left as Framework has it. */
export function foldWorking({renderer}: {renderer: Renderer}): void {
  const [fence, render] = [renderer.rules.fence, renderer.render.bind(renderer)];
  let cells: Cell[] = [];
  renderer.rules.fence = (tokens, index, options, page, self) => {
    const [{info, content}, before] = [{...(tokens[index] as Fence)}, page.code.length];
    const html = fence(tokens, index, options, page, self);
    const code = page.code[before];
    if (!code) return html;
    cells.push({...code, markdown: `\`\`\`${info}\n${content}\`\`\`\n`});
    return showsChart(code) && !/\becho\b/.test(info) ? `${html}<!--working ${code.id}-->` : html;
  };
  renderer.render = (tokens, options, page) => {
    cells = [];
    return render(tokens, options, page).replace(/<!--working (\S+)-->/g, (_, id) =>
      workingOf(cells.find((cell) => cell.id === id) as Cell, cells)
    );
  };
}
