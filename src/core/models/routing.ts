// A seeded simulation of one layer's router, and the load that it puts on each GPU.

import {bisectRight, cumsum, deviation, mean, range} from "d3-array";
import {randomLcg} from "d3-random";
import {InputError} from "../errors.js";
import type {Estimate} from "../statistics.js";
import {checkLayer, type Layer, meanLoad} from "./routing-odds.js";

/** Where the popular experts live: dealt out over the GPUs in turn, or filling one GPU after another. */
export const PLACEMENTS = ["spread", "together"] as const;
export type Placement = (typeof PLACEMENTS)[number];

export interface Routing extends Layer {
  /** Zipf's exponent: the nth most popular expert has the weight 1 / n^skew. At 0, routing is uniform. */
  skew: number;
  placement: Placement;
  seed: number;
}

const MOST_SKEW = 3;
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

const SLICES = 2048;

/**
 * Gives a function that finds the first rank whose weight ends past a point. It runs for every activation, where a
 * binary search is too slow, so it starts from the rank that is noted for the point's slice of the whole weight.
 */
function rankFinder(ends: Float64Array): (point: number) => number {
  const scale = SLICES / (ends.at(-1) as number);
  const starts = Int32Array.from(range(SLICES + 1), (slice) => bisectRight(ends, (slice - 0.5) / scale));
  return (point) => {
    let rank = starts[Math.min(SLICES, Math.floor(point * scale))] as number;
    while (rank < ends.length && (ends[rank] as number) <= point) ++rank;
    return rank;
  };
}

/**
 * Gives a function that draws one token's distinct experts, each by its weight among those left. They come as ranks of
 * popularity, ascending, in an array that the next draw overwrites.
 */
function rankDrawer({experts, topK, skew, seed}: Routing): () => Int32Array {
  const random = randomLcg(Math.abs(seed * GOLDEN_RATIO) % 1); // neighbouring seeds would begin with the same draws
  const weights = Float64Array.from(range(experts), (rank) => (rank + 1) ** -skew);
  const ends = cumsum(weights);
  const rankAt = rankFinder(ends);
  const taken = new Int32Array(topK);
  return () => {
    let left = ends[experts - 1] as number;
    for (let count = 0; count < topK; ) {
      // A point in the weight that is left, moved past each taken expert that starts before it.
      let point = random() * left;
      let place = 0;
      for (; place < count; ++place) {
        const weight = weights[taken[place] as number] as number;
        if (point + weight < (ends[taken[place] as number] as number)) break;
        point += weight;
      }
      const rank = rankAt(point);
      const before = place > 0 ? (taken[place - 1] as number) : -1;
      const after = place < count ? (taken[place] as number) : experts;
      if (rank <= before || rank >= after) continue; // rounding put the point on a taken expert
      for (let i = count++; i > place; --i) taken[i] = taken[i - 1] as number;
      taken[place] = rank;
      left -= weights[rank] as number;
    }
    return taken;
  };
}

/** Yields each step's activations as their experts, token by token. Experts are numbered GPU by GPU. */
export function* routeSteps(routing: Routing, steps: number): Generator<number[]> {
  checkLayer(routing);
  const {experts, topK, tokens, gpus, skew, placement, seed} = routing;
  if (!(skew >= 0 && skew <= MOST_SKEW))
    throw new InputError(`Routing: the skew must lie between 0 and ${MOST_SKEW}, and ${skew} does not.`);
  if (!Number.isInteger(seed)) throw new InputError(`Routing: the seed must be a whole number, and ${seed} is not.`);
  const draw = rankDrawer(routing);
  const expertByRank = Int32Array.from(range(experts), (rank) =>
    placement === "together" ? rank : (rank % gpus) * (experts / gpus) + Math.floor(rank / gpus)
  );
  for (let step = 0; step < steps; ++step) {
    const activations: number[] = [];
    for (let token = 0; token < tokens; ++token) {
      const ranks = draw();
      for (let i = 0; i < topK; ++i) activations.push(expertByRank[ranks[i] as number] as number);
    }
    yield activations;
  }
}

export interface Simulation {
  routing: Routing;
  /** [step][GPU]: activations. */
  loads: number[][];
  /** The busiest GPU's load over the mean load. */
  busiest: Estimate;
  /** The share of steps in which at least one GPU gets no activation. */
  anyIdle: Estimate;
  /** Experts that get at least one token. */
  expertsUsed: Estimate;
}

const Z_95 = 1.96;

function meanInterval(values: number[]): Estimate {
  const estimate = mean(values) as number;
  const half = (Z_95 * (deviation(values) as number)) / Math.sqrt(values.length);
  return {estimate, low: estimate - half, high: estimate + half};
}

/** Wilson's interval, which stays sound for an event that was never seen. */
export function shareInterval(count: number, trials: number): Estimate {
  const centre = (count + Z_95 ** 2 / 2) / (trials + Z_95 ** 2);
  const half = (Z_95 * Math.sqrt((count * (trials - count)) / trials + Z_95 ** 2 / 4)) / (trials + Z_95 ** 2);
  return {estimate: count / trials, low: count === 0 ? 0 : centre - half, high: count === trials ? 1 : centre + half};
}

export function simulate(routing: Routing, steps: number): Simulation {
  if (!Number.isInteger(steps) || steps < 2)
    throw new InputError(`Routing: an interval needs at least 2 whole steps, not ${steps}.`);
  const {experts, gpus} = routing;
  const loads: number[][] = [];
  const used: number[] = [];
  const lastUsed = new Int32Array(experts).fill(-1);
  for (const activations of routeSteps(routing, steps)) {
    const load = new Array<number>(gpus).fill(0);
    let active = 0;
    for (const expert of activations) {
      (load[Math.floor((expert * gpus) / experts)] as number)++;
      if (lastUsed[expert] !== loads.length) ++active;
      lastUsed[expert] = loads.length;
    }
    loads.push(load);
    used.push(active);
  }
  return {
    ...{routing, loads},
    busiest: meanInterval(loads.map((load) => Math.max(...load) / meanLoad(routing))),
    anyIdle: shareInterval(loads.filter((load) => load.includes(0)).length, steps),
    expertsUsed: meanInterval(used)
  };
}

/** The share of the expert phase that the average GPU spends waiting for the busiest, if time goes as the load. */
export const waitingShare = (busiestOverMean: number): number => 1 - 1 / busiestOverMean;
