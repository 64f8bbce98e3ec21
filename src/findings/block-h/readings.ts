// The quantities that the BLOCK_H claims and charts are made of.

import {BASELINE_TARGET, LONG} from "../../core/attention/decode.js";
import {isArch} from "../../core/models/architectures.js";
import {decodeGrid, HEADS, TILE_TOKENS} from "../../core/models/attention-grid.js";
import {type Footprint, footprintOf, occupancy} from "../../core/models/occupancy.js";
import {wavesOf} from "../../core/models/waves.js";
import {cellOf, cellValue, speedup} from "../../core/runs/cells.js";
import type {Metric} from "../../core/runs/metrics.js";
import {type Reported, reportedValue} from "../../core/runs/reported.js";
import type {Run} from "../../core/runs/run.js";
import type {Row} from "../../core/runs/tables.js";
import {type Estimate, joinRounds, mapRounds, pairedRatio, type Rounds} from "../../core/statistics/statistics.js";
import {
  atFixedSplits,
  BLOCK_HS,
  type BlockH,
  PROBE_CTAS,
  type Probe,
  probe,
  selectorOf,
  type Trial,
  variantOf
} from "./trials.js";

export function gain(run: Run, of: Trial, over: Trial): Estimate | undefined {
  return speedup(run, {of: selectorOf(of), over: selectorOf(over)});
}

/** A counter of the main kernel at fixed splits, BLOCK_H 16 over 32. */
export function counterRatio(run: Run, metric: Metric, batch: number): number | undefined {
  const [whole, halved] = BLOCK_HS.map((blockH) => cellValue(run, metric, selectorOf(atFixedSplits(blockH, {batch}))));
  return whole && halved && halved / whole;
}

/** The time that one CTA of a probe takes for one KV tile, in each round. Empty where the run lacks the probe. */
export function tileNs(run: Run, one: Probe): Rounds {
  const rounds = cellOf(run, "duration", selectorOf(probe(one)))?.rounds ?? new Map();
  const {waves} = wavesOf(one.ctas, {sms: run.info.sms ?? one.ctas, ctasPerSm: 1});
  return mapRounds(rounds, (ns) => ns / Math.ceil(waves) / (LONG / TILE_TOKENS));
}

const idle = (blockH: BlockH): Probe => ({blockH, ctas: PROBE_CTAS.idle, readers: 1});
const busy = (blockH: BlockH): Probe => ({blockH, ctas: PROBE_CTAS.busy, readers: HEADS / blockH});

/** The time for each head, BLOCK_H 16 over 32, where no byte is read twice and memory is idle. */
export function tileCost(run: Run): Estimate | undefined {
  const twoTiles = mapRounds(tileNs(run, idle(16)), (ns) => 2 * ns);
  return pairedRatio(twoTiles, tileNs(run, idle(32)));
}

/** A CTA's time on a GPU that is busy with 64 heads, over its time on an idle one, in each round. */
export function busySlowdown(run: Run, blockH: BlockH): Rounds {
  return joinRounds(tileNs(run, busy(blockH)), tileNs(run, idle(blockH)), (a, b) => a / b);
}

/** How much more a busy GPU slows a CTA when four read each token than when two do. */
export function rereadingCost(run: Run): Estimate | undefined {
  return pairedRatio(busySlowdown(run, 16), busySlowdown(run, 32));
}

export function compiledKernel(run: Run, arch: string | null, blockH: BlockH): Row<"resources"> | undefined {
  return run.resources.find((row) => row.arch === arch && row.name === `attention_block_h_${blockH}`);
}

export function compiledCtasPerSm(run: Run, arch: string, blockH: BlockH): number | undefined {
  const kernel = compiledKernel(run, arch, blockH);
  return kernel && isArch(arch) ? occupancy(arch, footprintOf(kernel)).ctasPerSm : undefined;
}

/** The report's BLOCK_H 32 kernel, with the register count that it assumed. */
export function reportedFootprint(table: Reported[]): Footprint | undefined {
  const [threads, registers, smemBytes] = ["threads", "registers", "smem_bytes"].map((metric) =>
    reportedValue(table, {variant: variantOf(32), metric})
  );
  return threads && registers && smemBytes ? {threads, registers, smemBytes} : undefined;
}

/** Whether it took padding to hold a kernel to this many CTAs an SM on the run's GPU. */
export function isPadded(run: Run, ctasPerSm: number): boolean {
  return BLOCK_HS.some((blockH) => (compiledKernel(run, run.info.arch, blockH)?.runtime_ctas_per_sm ?? 0) > ctasPerSm);
}

/** At TARGET_CTAS 256 and one CTA an SM. */
export function fillAsReported(blockH: BlockH, batch: number, sms: number): number {
  return decodeGrid({batch, blockH, targetCtas: BASELINE_TARGET}, {sms, ctasPerSm: 1}).fill;
}
