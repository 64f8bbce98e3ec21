// How a run was made, and how far it can be trusted.

import {extent} from "npm:d3";
import {html} from "npm:htl";
import {GENERATOR, LIBRARY} from "../../core/claims/finding.js";
import {failedChecks} from "../../core/compare/failures.js";
import {formatBytes, formatCount, formatDuration, formatNumber} from "../../core/format.js";
import {cellsOf, controls, noiseFloor, oneProcessCaveat, summarize} from "../../core/runs/cells.js";
import type {Metric} from "../../core/runs/metrics.js";
import type {Method, Run} from "../../core/runs/run.js";
import {describeServingMethod, servingMethod} from "../../core/serving/results.js";
import {runUrl} from "../page/address.js";
import {formatTime} from "../run/runs.js";

export type Fact = [term: string, value: Node | string | null | undefined | false];

/** A fact with no value is left out. */
export const factList = (facts: Fact[]): HTMLElement =>
  html`<dl class="record">${facts.map(([term, value]) => (value ? html.fragment`<dt>${term}</dt><dd>${value}</dd>` : null))}</dl>`;

function describeMethod(stored: string): string {
  const serving = servingMethod({method: stored});
  if (serving) return describeServingMethod(serving);
  const {timer, rounds, min_graph_us, input_span_l2, replicates}: Method = JSON.parse(stored);
  if (!timer) return stored;
  return `${timer}. ${rounds} interleaved rounds${replicates ? `, shared among ${replicates} processes` : ""}; a graph lasts at least ${min_graph_us} µs, and the input copies span at least ${input_span_l2}× the L2 cache.`;
}

function describeNoise(run: Run): string | undefined {
  const floor = noiseFloor(run);
  if (floor === undefined) return undefined;
  return `±${formatNumber(floor * 100)}%: the furthest that an interval strays when one job is timed against itself (A/A), over ${formatCount(controls(run).length, "shape")}.`;
}

const STATE = [
  ["SM clock", "sm_clock_mhz", "MHz"],
  ["temperature", "temperature_c", "°C"],
  ["power", "power_w", "W"]
] as const;

function describeRounds({rounds}: Run): string | undefined {
  if (rounds.length === 0) return undefined;
  const spans = STATE.flatMap(([name, column, unit]) => {
    const [low, high] = extent(rounds, (round) => round[column] ?? undefined).map(
      (value) => value && formatNumber(Math.round(value))
    );
    return low === undefined ? [] : `${name} ${low === high ? low : `${low} to ${high}`} ${unit}`;
  });
  const disturbed = `${rounds.filter(({disturbed}) => disturbed).length} of ${formatNumber(rounds.length)} disturbed`;
  return `${[disturbed, ...spans].join("; ")}.`;
}

function describeChecks(run: Run): string | undefined {
  const sound = run.checks.filter(({planted}) => !planted).length;
  const sanitizer = run.sanitizer.map(({tool, errors}) => `; ${tool} found ${formatCount(errors, "error")}`);
  return sound
    ? `${formatNumber(sound - failedChecks(run).length)} of ${formatNumber(sound)} passed${sanitizer.join("")}.`
    : undefined;
}

const CEILINGS: [Metric, (value: number, variant: string) => string][] = [
  ["read_bandwidth", (value) => `DRAM reads ${formatBytes(value)}/s`],
  ["l2_bandwidth", (value) => `L2 reads ${formatBytes(value)}/s`],
  ["matrix_rate", (value, variant) => `${variant} ${formatNumber(value / 1e12)} TFLOP/s`],
  ["launch_duration", (value) => `smallest launch ${formatDuration(value)}`]
];

function describeCeilings(run: Run): string {
  return CEILINGS.flatMap(([metric, describe]) =>
    cellsOf(run, metric).map((cell) => describe(summarize(cell).estimate, cell.variant))
  ).join("; ");
}

export function runRecord({run}: {run?: Run}): HTMLElement {
  if (!run) return html`<p class="empty">No run is shown, so there is no record.</p>`;
  const {run_id, label, kind, scope, created_at, gpu, arch, sms, l2_bytes, driver, commit, ...info} = run.info;
  const device = [
    gpu,
    arch,
    sms && `${sms} SMs`,
    l2_bytes && `${formatNumber(l2_bytes / 2 ** 20)} MiB of L2`,
    driver && `driver ${driver}`,
    info.card && `card ${info.card}`
  ];
  const edited = run.sources.some(({name}) => name === "diff");
  const facts: Fact[] = [
    ["Run", html.fragment`<a href=${runUrl(run_id)}>${run_id}</a> (${kind}, ${scope})`],
    ["Label", label],
    ["Captured", formatTime(created_at)],
    ["GPU", device.filter(Boolean).join(", ") || "none"],
    ["Repository", info.repo],
    [
      "Commit",
      html.fragment`${commit ? html`<code>${commit}</code>` : "unknown"}${edited ? ", with uncommitted changes to the kernels" : ""}`
    ],
    ["Timed against", info.against && html`<code>${info.against}</code>`],
    ["Source hash", html`<code title=${info.source_hash}>${info.source_hash.slice(0, 16)}</code>`],
    ["Compiler", info.compiler && html.fragment`${info.compiler} <code>${info.flags}</code>`],
    ["Generator", run.sources.find(({name}) => name === GENERATOR)?.text],
    ...run.sources.filter(({name}) => name === LIBRARY).map(({text}): Fact => ["Library", text]),
    ...Object.entries<string>(JSON.parse(info.environment ?? "{}")).map(
      ([name, value]): Fact => ["Setting", html.fragment`${name}: <code>${value}</code>`]
    ),
    ["Checks", describeChecks(run)],
    ["Method", run.measurements.length > 0 && info.method && describeMethod(info.method)],
    ["Intervals", oneProcessCaveat(run)],
    ["Noise floor", describeNoise(run)],
    ["Rounds", describeRounds(run)],
    ["Ceilings", describeCeilings(run)],
    ...run.notes.map(({topic, text}): Fact => ["Left out", `${topic}: ${text}`])
  ];
  return factList(facts);
}
