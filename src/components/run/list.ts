// The site's stored runs: their list, and the one that an address names.

import {html} from "npm:htl";
import {formatGpu} from "../../core/format.js";
import {readTable} from "../../core/runs/parquet.js";
import type {RunInfo} from "../../core/runs/run.js";
import {TABLES} from "../../core/runs/tables.js";
import type {Digest} from "../../core/site/digest.js";
import {dataTable} from "../figure/table.js";
import {lostNotice} from "../finding/notices.js";
import {findingUrl, runUrl, siteUrl} from "../page/address.js";
import {holdAnchorInView} from "../page/anchor.js";
import {runContents} from "./contents.js";
import {formatTime, openListedRun, runsBefore} from "./runs.js";

/** Newest first. `data` is the survey's runs.parquet. */
export async function readRunList(data: Promise<ArrayBuffer>): Promise<RunInfo[]> {
  return readTable("runs.parquet", TABLES.runs, new Uint8Array(await data));
}

export async function runPage(id: string | null, runs: RunInfo[], findings: Digest[]): Promise<Node> {
  const toList = html.fragment`<a href=${siteUrl("runs.html")}>Choose one from the list of runs</a>.`;
  if (!id) return html`<p>This address names no run. ${toList}</p>`;
  const {run, lost = {id}} = await openListedRun(id, runs, {brief: true});
  document.title = `${id} | Kernel Workbook`;
  holdAnchorInView();
  return run ? runContents(run, findings) : lostNotice(lost, toList);
}

export const ANY = "any";
const FACETS = {
  finding: (run: RunInfo) => run.experiment,
  gpu: (run: RunInfo) => run.gpu ?? "none",
  kind: (run: RunInfo) => run.kind,
  scope: (run: RunInfo) => run.scope
};
type Facet = keyof typeof FACETS;
export type RunFilter = Record<Facet | "search", string>;

export const facetValues = (runs: RunInfo[], facet: Facet): string[] => [
  ANY,
  ...[...new Set(runs.map(FACETS[facet]))].sort()
];

/** Every word of the search must stand somewhere in a run's record. */
export function filterRuns(runs: RunInfo[], filter: RunFilter): RunInfo[] {
  const words = filter.search.toLowerCase().split(/\s+/);
  return runs.filter((run) => {
    const {run_id, label, gpu, arch, commit, against, created_at, kind, scope, compiler} = run;
    const text = [run_id, label, gpu, arch, commit, against, created_at, kind, scope, compiler].join(" ").toLowerCase();
    const fits = (facet: Facet): boolean => filter[facet] === ANY || filter[facet] === FACETS[facet](run);
    return (Object.keys(FACETS) as Facet[]).every(fits) && words.every((word) => text.includes(word));
  });
}

/** A tick outlives a change of filter. */
const ticked = new Set<string>();

/** Gives a checkbox for a run, and the link that compares the two that are ticked, the older as A. */
function pairPicker(runs: RunInfo[]): [box: (id: string) => HTMLElement, link: HTMLElement] {
  const link = html`<span></span>`;
  const update = (): void => {
    const [b, a, more] = runs.map(({run_id}) => run_id).filter((id) => ticked.has(id));
    const compare = html`<a href=${siteUrl("compare.html", {a, b})}>Compare the two ticked runs</a>`;
    link.replaceChildren(a && !more ? compare : `Tick two to compare them${b ? ` (${ticked.size} ticked)` : ""}.`);
  };
  const toggle = (id: string): void => {
    if (!ticked.delete(id)) ticked.add(id);
    update();
  };
  update();
  return [
    (id) =>
      html`<input type="checkbox" aria-label="Compare ${id}" checked=${ticked.has(id)} onchange=${() => toggle(id)}>`,
    link
  ];
}

export function runList(runs: RunInfo[], filter: RunFilter, findings: Digest[]): Node {
  if (runs.length === 0) return html`<p class="empty">No run is stored yet.</p>`;
  const shown = filterRuns(runs, filter);
  const [box, compareTicked] = pairPicker(runs);
  // A capture's label mostly repeats its finding and GPU. An import has nothing else to tell it by.
  const subject = (slug: string, {run_id, kind, label}: RunInfo): Node => {
    const finding = findings.find((each) => each.slug === slug);
    const name = finding ? html`<a href=${findingUrl(slug, run_id)}>${finding.title}</a>` : slug;
    const own = finding && label.startsWith(`${finding.title}, `) ? null : html` <small>${label}</small>`;
    return html`<span class="wrapped" title=${label}>${kind === "imported" ? label : [name, own]}</span>`;
  };
  const withPrevious = (_: string, run: RunInfo): Node | string => {
    const a = runsBefore(run, runs).find(({gpu}) => gpu === run.gpu)?.run_id;
    return a ? html`<a href=${siteUrl("compare.html", {a, b: run.run_id})}>with previous</a>` : "–";
  };
  const columns = {
    run_id: {label: "run", format: (id: string) => html.fragment`${box(id)}<a href=${runUrl(id)}>${id}</a>`},
    experiment: {label: "finding or label", format: subject},
    gpu: {label: "GPU", format: formatGpu},
    kind: {label: "kind", format: (kind: string, {scope}: RunInfo) => (scope === "full" ? kind : `${kind}, ${scope}`)},
    commit: {label: "commit", format: (commit: string) => commit.slice(0, 7) || "–"},
    created_at: {label: "captured", format: formatTime},
    scope: {label: "compare", format: withPrevious}
  };
  return html`<div class="run-list"><p class="count"><span role="status">${shown.length} of ${runs.length} runs</span>. ${compareTicked}</p>${
    shown.length > 0 ? dataTable(shown, {label: "Stored runs", columns}) : null
  }</div>`;
}
