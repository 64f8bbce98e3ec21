// One simulated step: every GPU's experts, shaded by the tokens that each got.

import * as Plot from "npm:@observablehq/plot";
import {groups, max, mean, range, sum} from "npm:d3";
import {svg} from "npm:htl";
import {formatCount} from "../../core/format.js";
import {type Routing, routeSteps, type Simulation} from "../../core/models/routing.js";
import {INK, MUTED, verdictColour} from "../colours.js";
import {figure} from "../figure.js";
import {NARROW, plot, tip} from "../plot.js";
import {PART_COLOURS} from "./parts.js";
import {routingSource} from "./routing.js";

interface GpuRow {
  gpu_index: number;
  activations: number;
  experts_used: number;
  mean_activations: number;
}

const GAP = 12;
const HEADING = 18;
const FOOT = 34;
const LARGEST_CELL = 16;
const COLOUR = PART_COLOURS.experts;

/** Drawn in pixels: a block for each GPU, with its experts in a grid and its load as a bar below. */
function mapChart(rows: GpuRow[], counts: Uint32Array, width: number): Element {
  const own = counts.length / rows.length;
  const across = Math.min(rows.length, width < NARROW ? 4 : 8);
  const block = (width - GAP * (across - 1)) / across;
  const fewest = Math.min(own, Math.max(Math.sqrt(own), block / LARGEST_CELL));
  const columns = range(Math.ceil(fewest), own + 1).find((count) => own % count === 0) ?? own;
  const cell = {width: block / columns, height: Math.min(LARGEST_CELL, block / columns)};
  const grid = (own / columns) * cell.height;
  const pitch = HEADING + grid + FOOT + GAP;
  const [busiest, most] = [max(rows, ({activations}) => activations) as number, max(counts) as number];

  const blocks = rows.map((row, i) => ({...row, x: (i % across) * (block + GAP), y: Math.floor(i / across) * pitch}));
  const cells = blocks.flatMap(({gpu_index, x, y}) =>
    range(own).map((i) => {
      const expert = gpu_index * own + i;
      const [x1, y1] = [x + (i % columns) * cell.width, y + HEADING + Math.floor(i / columns) * cell.height];
      return {expert, gpu_index, x1, y1, tokens: counts[expert] as number};
    })
  );
  type Cell = (typeof cells)[number];
  // There are hundreds of cells, so those of one shade are one path.
  const outline = ({x1, y1}: Cell): string => `M${x1},${y1}h${cell.width - 1}v${cell.height - 1}H${x1}z`;
  const shades = groups(cells, ({tokens}) => tokens).map(([tokens, own]) => {
    const [fill, opacity] = tokens ? [COLOUR, 0.35 + (0.65 * tokens) / most] : ["var(--rule)", 0.7];
    return svg`<path d=${own.map(outline).join("")} fill=${fill} fill-opacity=${opacity} />`;
  });
  const centre = {x: ({x1}: Cell) => x1 + cell.width / 2, y: ({y1}: Cell) => y1 + cell.height / 2};
  const title = ({expert, gpu_index, tokens}: Cell): string =>
    `expert ${expert}, on GPU ${gpu_index}\n${formatCount(tokens, "token")}`;
  type Block = (typeof blocks)[number];
  const bar = {x1: "x", y1: ({y}: Block) => y + HEADING + grid + 5, y2: ({y}: Block) => y + HEADING + grid + 12};
  const text = {x: "x", textAnchor: "start", lineAnchor: "top"} as const;
  const height = Math.ceil(rows.length / across) * pitch - GAP;
  return plot({
    ...{width, height, margin: 0},
    x: {domain: [0, width], axis: null},
    y: {domain: [height, 0], axis: null},
    marks: [
      () => svg`<g>${shades}</g>`,
      Plot.rect(blocks, {...bar, x2: ({x}) => x + block - 1, stroke: MUTED, strokeWidth: 0.75}),
      Plot.rect(blocks, {...bar, x2: ({x, activations}) => x + ((block - 1) * activations) / busiest, fill: COLOUR}),
      Plot.text(blocks, {...text, y: "y", dy: 3, text: ({gpu_index}) => `GPU ${gpu_index}`, fill: MUTED}),
      Plot.text(blocks, {
        ...{...text, y: bar.y2, dy: 5, fontWeight: 600},
        text: ({activations}) => (activations ? `load ${activations}` : "idle"),
        fill: ({activations}) => (activations ? INK : verdictColour("refuted"))
      }),
      tip(cells, Plot.pointer(centre), title)
    ]
  });
}

function countsAt(routing: Routing, step: number): Uint32Array {
  const counts = new Uint32Array(routing.experts);
  for (const expert of [...routeSteps(routing, step)].at(-1) ?? []) (counts[expert] as number)++;
  return counts;
}

/** `step` counts from 1. */
export function loadMap({routing, loads}: Simulation, step: number): HTMLElement {
  const counts = countsAt(routing, step);
  const own = routing.experts / routing.gpus;
  const rows = range(routing.gpus).map((gpu): GpuRow => {
    const experts = counts.subarray(gpu * own, (gpu + 1) * own);
    return {
      ...{gpu_index: gpu, activations: sum(experts), experts_used: sum(experts, (tokens) => Math.sign(tokens))},
      mean_activations: mean(loads, (load) => load[gpu]) as number
    };
  });
  return figure({
    id: "load-map",
    title: `Each GPU's experts and load in step ${step}`,
    caption: `A cell is one expert, and its colour is stronger the more tokens it got: at most ${max(counts)} here. The bar is the GPU's load against the busiest GPU's, so its empty part is time spent waiting. Skew ${routing.skew}${routing.skew > 0 ? `, popular experts ${routing.placement}` : ""}, seed ${routing.seed}.`,
    sources: [routingSource(routing)],
    rows,
    columns: {
      ...{gpu_index: "GPU", activations: "load", experts_used: "experts used"},
      mean_activations: "mean load over all steps"
    },
    chart: (width) => mapChart(rows, counts, width)
  });
}
