// An import's page, the same for a stored run and for a dropped file.

import {group} from "npm:d3";
import {html} from "npm:htl";
import {formatOf} from "../../core/import/formats.js";
import {WARNING} from "../../core/import/notes.js";
import {noStepsAdvice} from "../../core/steps/advice.js";
import {notice} from "../finding/notices.js";
import {factList} from "../finding/run-record.js";
import {runUrl, siteUrl} from "../page/address.js";
import {disclosure} from "../page/disclosure.js";
import {formatTime} from "../run/runs.js";
import {stepsView, withStoredLaunches} from "../steps/view.js";
import {cellsTable, compiledFigures, describeCompiled, describeTable, tableFigures} from "./cells.js";
import {describeProfile, launchShapes, occupancyTable, tailNotice, topKernels} from "./kernels.js";
import {describeServing, servingFigures} from "./serving.js";
import type {Shown} from "./shown.js";

const TIMES = ["duration", "mean_duration", "median_duration", "launches"];

/** Each kernel's counters, drawn when it is opened. */
function counters(shown: Shown): Node | null {
  const kernels = [
    ...group(
      shown.summaries.filter(({metric}) => !TIMES.includes(metric)),
      ({short_name}) => short_name
    )
  ];
  if (kernels.length === 0) return null;
  const sections = kernels.map(([kernel, cells], i) =>
    disclosure(`counters ${kernel}`, kernel, () =>
      cellsTable(shown, `counters-${i + 1}`, `Counters of ${kernel}`, cells)
    )
  );
  return html`<section class="counters"><h2>Counters</h2>${sections}</section>`;
}

const VIEWS: Record<
  ReturnType<typeof formatOf>["holds"],
  [describe: (shown: Shown) => string, draw: (shown: Shown) => (Node | null)[]]
> = {
  profile: [
    describeProfile,
    (shown) => [tailNotice(shown), topKernels(shown), launchShapes(shown), occupancyTable(shown), counters(shown)]
  ],
  serving: [
    describeServing,
    (shown) => [...servingFigures({"": [shown]}), cellsTable(shown, "values", "Every value", shown.summaries)]
  ],
  resources: [describeCompiled, compiledFigures],
  table: [describeTable, tableFigures]
};

function record({info}: Shown): HTMLElement {
  const {run_id, parent_run, created_at, format, gpu, arch, sms, method} = info;
  const {timer, model}: {timer?: string; model?: string} = JSON.parse(method ?? "{}");
  return factList([
    ["Run", run_id && html`<a href=${runUrl(run_id)}>${run_id}</a>`],
    ["Taken by", parent_run ? html`<a href=${runUrl(parent_run)}>${parent_run}</a>` : undefined],
    ["Imported", created_at && formatTime(created_at)],
    ["Format", formatOf(format).title],
    ["GPU", [gpu ?? "not named in the file", arch, sms && `${sms} SMs`].filter(Boolean).join(", ")],
    ["Model", model],
    ["Timer", timer !== "none" && timer]
  ]);
}

/** A trace's steps come first, with its warnings; or else the reason why it has none. */
function stepsOrNotes(shown: Shown): (Node | null)[] {
  const {info, steps, notes, rowsOf} = shown;
  const said = notes
    .filter(({topic}) => topic !== WARNING || steps.length === 0)
    .map(({topic, text}) =>
      topic === WARNING ? notice("import-warning", "warning", text) : notice("abridged", "plain", text)
    );
  if (steps.length === 0) {
    return [
      ...said,
      /^(nsys|torch)-/.test(info.format ?? "") ? notice("no-steps", "plain", noStepsAdvice(info)) : null
    ];
  }
  const set = info.run_id && siteUrl("steps.html", {run: info.parent_run ?? info.label});
  return [
    stepsView([rowsOf ? {...shown, rowsOf} : withStoredLaunches(shown)]),
    set ? html`<p><a href=${set}>See it with the other traces of its set, or against another</a>.</p>` : null,
    html`<h2>The whole trace</h2>`,
    ...said
  ];
}

export function importedView(shown: Shown): HTMLElement {
  const [describe, draw] = VIEWS[formatOf(shown.info.format).holds];
  return html`<div class="imported">
    <p class="lede">${shown.info.label}</p>
    ${stepsOrNotes(shown)}
    <p class=${shown.steps.length > 0 ? null : "conclusion"}>${describe(shown)}</p>
    ${draw(shown)}
    <h2>Record</h2>
    ${record(shown)}
  </div>`;
}
