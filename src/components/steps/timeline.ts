// One step, kernel by kernel. Its launches are fetched only when it is opened.

import * as Inputs from "npm:@observablehq/inputs";
import {flatGroup} from "npm:d3";
import {html} from "npm:htl";
import {messageOf} from "../../core/errors.js";
import {formatDuration} from "../../core/format.js";
import {shortNames} from "../../core/import/short-name.js";
import {grouping} from "../../core/steps/groups.js";
import type {OpenTrace} from "../../core/steps/parts.js";
import {launchesOf, perfettoTrace, typicalStep} from "../../core/steps/perfetto.js";
import type {StepRow} from "../../core/steps/tables.js";
import {timeColumn} from "../figure/columns.js";
import {figure} from "../figure/figure.js";
import {importedSource} from "../figure/sources.js";
import {notice} from "../finding/notices.js";
import {KERNEL, rowsSql} from "../imported/shown.js";
import {readAddress, writeAddress} from "../page/address.js";
import {saveButton} from "../page/buttons.js";
import type {Gap} from "./details.js";
import {credit, groupColour} from "./figures.js";
import {zoomable} from "./zoomable.js";

interface Chosen {
  trace: OpenTrace;
  step: StepRow;
  /** To zoom in on. */
  gap?: Gap;
}

/** The address names the step as RUN/RANK/STEP. */
const KEY = "step";
const idOf = ({trace, step}: Chosen): string => `${trace.info.run_id}/${step.rank}/${step.step}`;

async function stepFigure({trace, step, gap}: Chosen): Promise<Node> {
  const launches = launchesOf(step, await trace.rowsOf(step));
  const [groupOf, shortName] = [grouping(trace.kernelGroups).of, shortNames()];
  const rows = launches.map(({name, stream, start_ns, duration_ns}) => ({
    ...{short_name: shortName(name), name, group: groupOf(name), stream},
    ...{start_ns: start_ns - step.start_ns, duration_ns: duration_ns ?? 0}
  }));
  const gapAt = gap ? gap.start_ns - step.start_ns : 0;
  const [first, last] = [Math.min(0, gapAt), Math.max(1, step.wall_ns)];
  const {chart, buttons} = zoomable(
    rows,
    [first, last],
    gap && [Math.max(first, gapAt - gap.duration_ns), Math.min(last, gapAt + 2 * gap.duration_ns)]
  );

  const kind = [step.phase, step.batch !== null && `batch ${step.batch}`, formatDuration(step.wall_ns)].filter(Boolean);
  const perfetto = saveButton(
    "Save for Perfetto",
    `rank-${step.rank}-step-${step.step}.json`,
    () => new Blob([perfettoTrace(step, launches, groupOf)], {type: "application/json"})
  );
  return html.fragment`${figure(`Step ${step.step} on rank ${step.rank}: ${kind.join(", ")}`, rows, {
    ...{id: "step-timeline", ...credit({sources: [importedSource(trace)]}), chart},
    sql: rowsSql([trace], "launches", `rank = ${step.rank} AND step = ${step.step}`),
    legend: [...new Set(rows.map(({group}) => group))].map((label) => ({label, colour: groupColour(label)})),
    columns: {
      short_name: KERNEL,
      group: "group",
      stream: "stream",
      start_ns: timeColumn("start"),
      duration_ns: timeColumn("duration")
    },
    caption: "Scroll or pinch to zoom, and drag to move. ui.perfetto.dev opens the saved file."
  })}<div class="timeline-tools">${buttons}${perfetto}</div>`;
}

/** The traces hold at least one step. */
export function stepTimeline(traces: OpenTrace[]): {element: HTMLElement; showGap(gap: Gap): void} {
  const lanes = traces.flatMap((trace) =>
    flatGroup(trace.steps, ({rank}) => rank).map(([rank, steps]) => ({trace, rank, steps}))
  );
  type Lane = (typeof lanes)[number];
  const [controls, drawing] = [html`<div></div>`, html`<div></div>`];
  const element = html<HTMLDetailsElement>`<details id="timeline"><summary>Timeline of one step</summary>${controls}${drawing}</details>`;
  let latest: Chosen | undefined;

  async function draw(chosen: Chosen): Promise<void> {
    latest = chosen;
    if (chosen.trace.info.run_id) writeAddress({[KEY]: idOf(chosen)}, {replace: true});
    if (!drawing.hasChildNodes()) drawing.append(html`<p class="count" role="status">Loading the launches…</p>`);
    const drawn = await stepFigure(chosen).catch((error) => notice("launches", "failure", messageOf(error)));
    if (latest === chosen) drawing.replaceChildren(drawn);
  }

  function open(chosen: Chosen): Promise<void> {
    const slider = ({trace, steps}: Lane, at: number): HTMLElement => {
      const input = Inputs.range([0, Math.max(1, steps.length - 1)], {
        label: "Step",
        step: 1,
        value: at,
        disabled: steps.length === 1
      });
      input.querySelector("[type=range]").setAttribute("aria-label", "Step");
      input.oninput = () => steps[input.value] && draw({trace, step: steps[input.value] as StepRow});
      return input;
    };
    const value = lanes.find(({trace, rank}) => trace === chosen.trace && rank === chosen.step.rank) as Lane;
    const format = ({trace, rank, steps}: Lane): string =>
      `${trace.info.label}, rank ${rank}, batch ${steps.findLast((step) => step.batch !== null)?.batch ?? "unknown"}`;
    const menu = Inputs.select(lanes, {label: "Trace", value, format, width: 420});
    menu.oninput = () => {
      const {trace, steps} = menu.value as Lane;
      const step = steps[latest?.step.step ?? 0] ?? (steps[0] as StepRow);
      controls.lastElementChild?.replaceWith(slider(menu.value, step.step));
      draw({trace, step});
    };
    controls.replaceChildren(...(lanes.length > 1 ? [menu] : []), slider(value, chosen.step.step));
    element.open = true;
    return draw(chosen);
  }

  const stepIn = (fits: (trace: OpenTrace) => boolean, rank: number, step: number): Chosen | undefined => {
    const lane = lanes.find((each) => fits(each.trace) && each.rank === rank);
    return lane?.steps[step] && {trace: lane.trace, step: lane.steps[step]};
  };
  const [id, rank, step] = (readAddress(KEY) ?? "").split("/");
  const linked = stepIn(({info}) => info.run_id === id, Number(rank), Number(step));
  if (linked) open(linked);
  element.ontoggle = () => element.open && !latest && open(typicalStep(traces) as Chosen);

  const showGap = async (gap: Gap): Promise<void> => {
    const chosen = stepIn(
      ({info}) => (info.run_id ?? null) === gap.run_id && info.label === gap.label,
      gap.rank,
      gap.step
    );
    await open({...(chosen as Chosen), gap});
    element.scrollIntoView();
  };
  return {element, showGap};
}
