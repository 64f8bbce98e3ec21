// Numbers as the pages and the command line print them.

import type {Bound, Reading} from "./claims/claims.js";

/** About three significant digits, with thousands separators. */
export function formatNumber(value: number): string {
  if (Math.abs(value) >= Number.MAX_VALUE) return "∞";
  if (Number.isInteger(value) || Math.abs(value) >= 1000) return WHOLE.format(Math.round(value));
  return Math.abs(value) < 1e-4 ? value.toExponential(1) : DIGITS.format(value);
}
const WHOLE = new Intl.NumberFormat("en-US");
const DIGITS = new Intl.NumberFormat("en-US", {minimumSignificantDigits: 3, maximumSignificantDigits: 3});

/** `1 launch`, `2 launches`. */
export function formatCount(count: number, noun: string): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : /(ch|s)$/.test(noun) ? "es" : "s"}`;
}

/** `a, b and c`, or as a disjunction `a, b or c`. */
export function listOf(items: Iterable<string | number>, type?: "disjunction"): string {
  return new Intl.ListFormat("en-GB", {type}).format(Array.from(items, String));
}

/** Near 1, three digits would hide which side of a threshold a ratio lies on. */
export function formatRatio(value: number): string {
  return `${Math.abs(value - 1) < 0.1 ? value.toFixed(3) : formatNumber(value)}×`;
}

const withUnit = (number: string, unit: string): string =>
  ["", "%", "×"].includes(unit) ? number + unit : `${number} ${unit}`;

export function formatQuantity(value: number, unit: string): string {
  return unit === "×" ? formatRatio(value) : withUnit(formatNumber(value), unit);
}

function scaled(value: number, units: string[]): string {
  const step = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log10(Math.abs(value)) / 3)));
  return `${formatNumber(value / 1000 ** step)} ${units[step]}`;
}

export const formatDuration = (ns: number): string => scaled(ns, ["ns", "µs", "ms", "s"]);
export const formatBytes = (bytes: number): string => scaled(bytes, ["B", "kB", "MB", "GB", "TB"]);

const MAX_DECIMALS = 6;

/**
 * `1.42× (1.40× to 1.44×)`, with more digits where it takes them to tell the ends apart. The value stands alone where
 * there is no interval, or one of no width.
 */
export function formatReading({estimate, low, high}: Pick<Reading, "estimate" | "low" | "high">, unit: string): string {
  if (estimate === null) return "no data";
  if (low === null || high === null || low === high) return formatQuantity(estimate, unit);
  let format = (value: number): string => formatQuantity(value, unit);
  const shown = /\.(\d+)/.exec(formatNumber(estimate))?.[1]?.length ?? 0;
  for (let decimals = shown + 1; format(low) === format(high); decimals++) {
    if (decimals > MAX_DECIMALS) return formatQuantity(estimate, unit);
    const digits = {minimumFractionDigits: decimals, maximumFractionDigits: decimals};
    format = (value) => withUnit(value.toLocaleString("en-US", digits), unit);
  }
  return `${format(estimate)} (${format(low)} to ${format(high)})`;
}

export function formatBound({min, max}: Bound, unit: string): string {
  const text = (value: number | undefined): string => `${value}${/^\w/.test(unit) ? " " : ""}${unit}`;
  if (min === max) return `exactly ${text(min)}`;
  if (max === undefined) return `at least ${text(min)}`;
  return min === undefined ? `at most ${text(max)}` : `${text(min)} to ${text(max)}`;
}

/** A stored value with its stored unit. */
export function formatMeasure(value: number, unit: string): string {
  if (unit === "ns") return formatDuration(value);
  if (unit === "bytes" || unit === "bytes/s") return formatBytes(value) + unit.slice("bytes".length);
  if (unit === "flop/s") return scaled(value, ["FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s"]);
  return formatQuantity(value, unit === "count" || unit === "ratio" ? "" : unit);
}

const GPU_MODEL = /\b(RTX (PRO )?A?\d+( Ti| Ada)?|G?[ABHLV]\d{2,3}S?( PCIe| NVL)?|MI\d{3}\w?)\b/;

/**
 * A GPU as people say it: `H100` for `NVIDIA H100 80GB HBM3`. Imports may name several, with "and" between. A MIG slice,
 * or a name of no known pattern, loses only its maker.
 */
export function formatGpu(name: string): string {
  if (name.includes(" and ")) return name.split(" and ").map(formatGpu).join(" and ");
  const model = GPU_MODEL.exec(name)?.[0];
  return model && !/,|\bMIG\b/.test(name) ? model : name.replaceAll("NVIDIA ", "");
}

/** Stands in for the GPU of a run that names none. */
export const withoutGpu = (kind: string): string => (kind === "measured" ? "no named GPU" : `${kind} only`);

/** A speed-up as a change in time: 0.625 is `60% slower`, and 1.25 is `1.25× faster`. */
export function formatSpeedup(ratio: number): string {
  const percent = Math.round(100 * (1 / ratio - 1));
  if (percent === 0) return "no faster";
  return percent > 0 ? `${percent}% slower` : `${ratio.toFixed(2)}× faster`;
}
