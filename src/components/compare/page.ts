// Two runs side by side.

import {html} from "npm:htl";
import type {Claim, Verdict} from "../../core/claims/claims.js";
import {type Change, isTiming, worseFirst} from "../../core/compare/change.js";
import {type Comparison, changedCounters, compare, SLIGHT, tally} from "../../core/compare/comparison.js";
import {comparisonMarkdown, describeChange} from "../../core/compare/markdown.js";
import {type RunInfo, runsNamed, tablesOf} from "../../core/runs/run.js";
import type {Digest} from "../../core/site/digest.js";
import {verdictPill} from "../claims/verdict.js";
import {figure, tableFigure} from "../figure/figure.js";
import type {Source} from "../figure/sources.js";
import {dataTable} from "../figure/table.js";
import {lostNotice, notice} from "../finding/notices.js";
import {addressWith, findingUrl, readAddress, runUrl, siteUrl, writeAddress} from "../page/address.js";
import {holdAnchorInView} from "../page/anchor.js";
import {copyButton} from "../page/buttons.js";
import {describeRun, openListedRun, runsBefore} from "../run/runs.js";
import {changeChart} from "./chart.js";

const MOST_DRAWN = 20;

/** Where the URL names no runs: the newest with times that has an earlier one of its finding, and that one. */
function defaultPair(runs: RunInfo[], named: RunInfo | undefined): {a?: RunInfo; b?: RunInfo} {
  const before = (b: RunInfo): RunInfo | undefined => {
    const earlier = runsBefore(b, runs);
    return earlier.find(({gpu}) => gpu === b.gpu) ?? earlier[0];
  };
  const timed = runs.filter((run) => run.scope === "full" && tablesOf(run).includes("measurements"));
  const b = named ?? timed.find(before) ?? runs[0];
  return {a: b && (before(b) ?? b), b};
}

/** The arguments of `Inputs.select`. A label in the URL gives way to its run's id; a name that fits no run stays chosen. */
export function runMenu(side: "a" | "b", runs: RunInfo[]): [ids: string[], options: object] {
  const only = (name: string | null): RunInfo | undefined =>
    runsNamed(name, runs).find((_, __, all) => all.length === 1);
  const named = readAddress(side);
  const value = (named ? only(named) : defaultPair(runs, only(readAddress("b")))[side])?.run_id ?? named ?? "";
  if (value) writeAddress({[side]: value}, {replace: true});
  const format = (id: string): string => {
    const run = only(id);
    return run ? `${run.kind === "imported" ? run.label : run.experiment} · ${describeRun(run)}` : id || "none";
  };
  return [
    [...new Set([...runs.map(({run_id}) => run_id), value])],
    {label: `Run ${side.toUpperCase()}`, value, format, width: 420}
  ];
}

function changeFigures({a, b, changes, totals, resources}: Comparison): (HTMLElement | null)[] {
  const sources = [a, b].map(({kind, gpu, run_id}): Source => ({kind: kind as Source["kind"], gpu, run_id}));
  const cell = (key: keyof ReturnType<typeof describeChange>) => ({
    label: key === "cell" ? "variant and shape" : key,
    format: (_: unknown, change: Change) =>
      html`<span class=${key === "kernel" || key === "verdict" ? "wrapped" : null} title=${key === "kernel" ? change.name : null}>${describeChange(change)[key]}</span>`
  });
  const values = {metric: "metric", a: cell("A"), b: cell("B"), ratio: cell("B / A")};
  const columns = {name: cell("kernel"), params: cell("cell"), ...values};
  const timings = changes.filter(isTiming);
  const drawn = worseFirst(timings)
    .filter(({ratio}) => ratio !== null && ratio > 0)
    .slice(0, MOST_DRAWN);
  return [
    figure("The largest changes in times and rates", drawn.length > 0 ? timings : [], {
      ...{id: "largest-changes", sources, columns: {...columns, verdict: cell("verdict")}},
      caption: `Slowdowns come first. B over A, with 95% intervals that allow for drift between the runs. The table has all ${timings.length}.`,
      empty: "The runs have no time in common.",
      chart: (width) => changeChart(drawn, width)
    }),
    totals.length > 0
      ? tableFigure("The whole profile, and each kernel", totals, {
          ...{id: "kernel-totals", sources, columns: {name: cell("kernel"), ...values, verdict: cell("verdict")}},
          caption: "Over all launches, whatever their grids. The longest kernel comes first."
        })
      : null,
    tableFigure("Registers, spills and shared memory", resources, {
      ...{
        id: "resources",
        sources: sources.map((from) => (from.kind === "imported" ? from : {...from, kind: "compiled", gpu: null})),
        columns
      },
      empty: "None that both runs record has changed."
    }),
    tableFigure("Counters that moved by 5% or more", changedCounters(changes), {
      ...{id: "changed-counters", sources, columns},
      caption: `One with no interval was read once, so its move may be noise. Moves of under ${100 * SLIGHT.traffic}% of a job's traffic, or ${SLIGHT.stall} stalled warps, are left out.`,
      empty: "No counter that both runs hold moved that far."
    })
  ];
}

function verdictList({a, b, verdicts}: Comparison): HTMLElement {
  if (verdicts.length === 0)
    return html`<p class="empty">No claim that both runs can judge has changed its verdict.</p>`;
  const side = (letter: string, {experiment, run_id}: RunInfo, claim: Claim, verdict: Verdict, reading: string): Node =>
    html`<small><a href=${findingUrl(experiment, run_id, claim.id)}>${verdictPill(verdict)}</a> in ${letter}, at ${reading}</small>`;
  return html`<ul class="flips">${verdicts.map(
    ({claim, arch, a: before, b: after, readings}) =>
      html`<li>${claim.says}${arch ? ` (${arch})` : ""}${side("A", a, claim, before, readings[0])}${side("B", b, claim, after, readings[1])}</li>`
  )}</ul>`;
}

/** `claimsOf` gives a finding's claims; only those of the findings that the site lists are asked for. */
export async function comparePage(
  ids: [string, string],
  runs: RunInfo[],
  findings: Digest[],
  claimsOf: (slug: string) => Promise<Claim[]>
): Promise<Node> {
  if (ids.includes("")) return html`<p class="empty">No run is stored yet.</p>`;
  const opened = await Promise.all(ids.map((id) => openListedRun(id, runs)));
  const [a, b] = opened.map(({run}) => run);
  if (!a || !b) return html.fragment`${opened.map(({lost}) => lost && lostNotice(lost))}`;
  const listed = findings.some(({slug}) => slug === b.info.experiment);
  const judgements = findings.flatMap(({claims}) => claims.flatMap((claim) => claim.judgements));
  const comparison = compare(a, b, listed ? await claimsOf(b.info.experiment) : [], judgements);
  const setup = comparison.setup.map(({what, a, b}) => ({differs: what, A: a, B: b}));
  holdAnchorInView();
  return html.fragment`
    ${comparison.failures.map((failure) => notice("failed", "failure", failure))}
    ${comparison.warnings.map((warning) => notice("comparison", "warning", warning))}
    <p class="conclusion">From <a href=${runUrl(a.info.run_id)}>A</a> to <a href=${runUrl(b.info.run_id)}>B</a>, times and rates: ${tally(comparison.changes)}.</p>
    <p class="count">${comparison.caveats.join(" ")} <a href=${siteUrl("guide/comparing.html#how-a-change-is-told-from-noise")}>How a change is told from noise</a>.</p>
    <div class="tools-row"><div class="tools">${copyButton("Copy for review", () => `${comparisonMarkdown(comparison)}\n[The comparison](<${addressWith({})}>)\n`)}</div></div>
    <h2 id="verdicts">Changed verdicts</h2>
    ${verdictList(comparison)}
    <h2 id="changes">Changed figures</h2>
    ${changeFigures(comparison)}
    <h2 id="set-up">What differs in the set-up</h2>
    ${setup.length > 0 ? dataTable(setup, {label: "Differences in the set-up"}) : html`<p class="empty">Nothing that a run records.</p>`}`;
}
