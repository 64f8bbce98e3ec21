// Any run's record and contents, whatever its finding.

import {html} from "npm:htl";
import {GENERATOR, LIBRARY} from "../../core/claims/finding.js";
import {isTiming, meaningOf} from "../../core/compare/change.js";
import {formatMeasure, formatRatio} from "../../core/format.js";
import {controls} from "../../core/runs/cells.js";
import {decodeParams, describeParams} from "../../core/runs/params.js";
import {type Run, tablesOf} from "../../core/runs/run.js";
import {servingMethod} from "../../core/serving/results.js";
import type {Digest} from "../../core/site/digest.js";
import {timingRows} from "../../core/sql/derived.js";
import {sqlLiteral} from "../../core/sql/text.js";
import {estimateColumns} from "../figure/columns.js";
import {tableFigure} from "../figure/figure.js";
import type {Wording} from "../figure/frame-for.js";
import {cellSql, tableSql} from "../figure/queries.js";
import {compiledSource, measuredSource} from "../figure/sources.js";
import {sourceListing} from "../finding/excerpt.js";
import {runNotices} from "../finding/notices.js";
import {runRecord} from "../finding/run-record.js";
import {importedView} from "../imported/view.js";
import {findingUrl, siteUrl} from "../page/address.js";
import {latencyFigure, throughputFigure} from "../serving/figures.js";
import {againstSection} from "./against.js";

const PARAMS = {label: "shape and settings", format: (params: string) => describeParams(decodeParams(params))};

const prose = (label: string) => ({label, format: (text: string) => html`<span class="wrapped">${text}</span>`});
const inUnit = (value: number, {unit}: {unit: string}): string => formatMeasure(value, unit);

type Check = Run["checks"][number];
const rank = ({passed, planted}: Check): number => (planted ? 2 : Number(passed));
const result = (passed: boolean, {planted}: Check): string =>
  planted ? `planted fault, ${passed ? "missed" : "caught"}` : passed ? "passed" : "FAILED";

/** Each table that the run has rows for. */
function tables(run: Run): (Node | null)[] {
  const table = <Row extends object>(id: string, title: string, rows: Row[], wording: Wording<Row>): Node | null =>
    rows.length > 0 ? tableFigure(title, rows, {id, sources: [measuredSource({run})], ...wording}) : null;
  const values = (id: string, title: string, timed: boolean): Node | null => {
    const rows = timingRows(run).filter(
      (row) => row.metric !== "control_duration" && isTiming(meaningOf(run, row.metric, row.unit)) === timed
    );
    return table(id, title, rows, {
      caption: "Medians, with 95% intervals where there are enough readings.",
      columns: {
        name: "kernel",
        variant: "variant",
        metric: "metric",
        ...estimateColumns("value", inUnit),
        params: PARAMS
      },
      sql: tableSql(
        run,
        "timings",
        `list_contains(${sqlLiteral([...new Set(rows.map(({metric}) => metric))])}, metric)`
      )
    });
  };
  const pairs = controls(run).map((row) => ({...row, params: describeParams(row.params)}));
  const disturbed = run.rounds.filter((round) => round.disturbed);
  const checks = run.checks.toSorted((a, b) => rank(a) - rank(b));
  const outcome = {passed: {label: "result", format: result}, variant: "variant"};
  const checkWording = servingMethod(run.info)
    ? {
        caption: "Failures come first. An answer is kept only where it was wrong.",
        columns: {
          ...{...outcome, case_name: prose("prompt or script"), expected: prose("expected"), answer: prose("answer")},
          ...{replicate: "start", params: {...PARAMS, label: "load"}}
        }
      }
    : {
        caption: "Failures come first. An error is blank where the output held NaN or infinity.",
        columns: {
          ...{...outcome, error: "error", tolerance: "tolerance"},
          ...{reference: "reference", stage: "stage", params: PARAMS}
        }
      };
  return [
    values("timings", "Timings and ceilings", true),
    table("controls", "A/A controls", pairs, {
      caption: "One job of each shape, timed twice as if it were two variants. The true ratio is 1.",
      columns: {variant: "variant", ...estimateColumns("ratio", formatRatio), params: PARAMS.label},
      sql: cellSql(run, "control_duration")
    }),
    table("disturbed", "Disturbed rounds", disturbed, {
      caption: "Another process or a hardware slowdown was seen after each of these. They are kept.",
      columns: {
        ...{sample: "round", sm_clock_mhz: "SM clock (MHz)", temperature_c: "°C", processes: "processes"},
        throttle_reasons: {label: "throttle reasons", format: (mask: number) => `0x${mask.toString(16)}`},
        params: PARAMS
      },
      sql: tableSql(run, "rounds", "disturbed")
    }),
    values("counters", "Counters and other values", false),
    table("checks", "Correctness checks", checks, {...checkWording, sql: tableSql(run, "checks")}),
    table("resources", "Kernels, as compiled", run.resources, {
      caption: "Registers are per thread. Shared memory and spills are in bytes.",
      sources: [compiledSource({run})],
      columns: {
        ...{arch: "arch", name: "kernel", variant: "variant"},
        ...(run.resources.some(({cell}) => cell) && {cell: PARAMS}),
        ...{threads: "threads", registers: "registers"},
        ...{static_smem_bytes: "static shared", dynamic_smem_bytes: "dynamic shared", spill_bytes: "spills"}
      },
      sql: tableSql(run, "resources")
    })
  ];
}

export function runContents(run: Run, findings: Pick<Digest, "slug" | "title">[]): Node {
  const {run_id, experiment} = run.info;
  const finding = findings.find(({slug}) => slug === experiment);
  const sources = run.sources.filter(({name}) => name !== GENERATOR && name !== LIBRARY);
  const files = ["runs", ...tablesOf(run.info)].map(
    (table) => html`<li><a href=${siteUrl(`_file/runs/${run_id}/${table}.parquet`)} download>${table}.parquet</a></li>`
  );
  if (run.info.kind === "imported") {
    return html`<div data-run=${run_id}>${importedView(run)}<h2>Files</h2><ul>${files}</ul></div>`;
  }
  return html`<div data-run=${run_id}>
    ${finding && html`<p><a href=${findingUrl(finding.slug, run_id)}>Read “${finding.title}” with this run as its evidence</a></p>`}
    ${runNotices(run)}
    ${againstSection(run)}
    ${servingMethod(run.info) && run.measurements.length > 0 ? [throughputFigure({run}), latencyFigure({run})] : null}
    ${run.traces.length > 0 ? html`<p><a href=${siteUrl("steps.html", {run: run_id})}>See where a step goes, in the traces that it took</a></p>` : null}
    ${runRecord({run})}
    <h2>Contents</h2>
    ${tables(run)}
    ${sources.length > 0 ? html.fragment`<h2>Source</h2>${sources.map(sourceListing)}` : null}
    <h2>Files</h2>
    <ul>${files}</ul>
  </div>`;
}
