// The SQL page: an editor whose query lives in the URL, and what that query gives.

import * as Inputs from "npm:@observablehq/inputs";
import {html} from "npm:htl";
import {messageOf} from "../../core/errors.js";
import {formatCount, formatNumber} from "../../core/format.js";
import {type SqlResult, sqlText} from "../../core/sql/result.js";
import type {Scope} from "../../core/sql/scope.js";
import {framed} from "../figure/frame.js";
import type {Source} from "../figure/sources.js";
import {dataTable} from "../figure/table.js";
import {notice} from "../finding/notices.js";
import {onAddress, readAddress, writeAddress} from "../page/address.js";
import {pageLink} from "../page/anchor.js";
import {linked} from "../page/linked.js";
import {type Database, openDatabase} from "./database.js";
import {EXAMPLES} from "./examples.js";
import {quickChart} from "./quick-chart.js";
import {siteScope} from "./scope.js";

const MOST_SHOWN = 1000;
const ALL_RUNS = {runs: null, finding: null};
/** A new query has other columns, so the chart's choices go. */
const NEW_CHART = {x: null, y: null, series: null};

function resultView({columns, rows, sources}: SqlResult & {sources: Source[]}): Node {
  const formats = Object.fromEntries(columns.map((label) => [label, {label, format: sqlText}]));
  const caption = rows.length > MOST_SHOWN ? `The first ${formatNumber(MOST_SHOWN)} rows. The CSV has all.` : "";
  const table = framed({id: "query", title: "Result", caption, sources, rows, sql: "", empty: "No rows."}, () => ({
    content: dataTable(rows.slice(0, MOST_SHOWN), {label: "The query's rows", columns: formats})
  }));
  return html.fragment`${table}${quickChart({columns, rows}, sources)}`;
}

const scopes = new Map<string, Promise<Scope>>();

/** A chart's link names the runs and the finding that its query is about. */
function linkedScope(): Promise<Scope> {
  const narrowing = {runs: readAddress("runs") ?? undefined, finding: readAddress("finding") ?? undefined};
  const key = JSON.stringify(narrowing);
  const scope = scopes.get(key) ?? siteScope(narrowing);
  scopes.set(key, scope);
  scope.catch(() => scopes.delete(key)); // so that Run tries again
  return scope;
}

function scopeNotice(): Node | string {
  const runs = readAddress("runs")?.replaceAll(",", ", ");
  const seen = html.fragment`Queries here see ${runs ? `only ${runs}` : "no run"}. ${pageLink("Query all runs", ALL_RUNS)}.`;
  return runs === undefined ? "" : notice("narrowed", "plain", seen);
}

export function sqlConsole(): HTMLElement {
  const look = {label: "SQL query", submit: "Run", rows: 9, width: "100%", monospace: true, spellcheck: false};
  const editor = linked("q", Inputs.textarea({...look, value: Object.values(EXAMPLES)[0]}));
  const status = html`<span role="status"></span>`;
  const stopButton = html<HTMLButtonElement>`<button type="button" disabled onclick=${stop}>Stop</button>`;
  const output = html`<div class="sql-result"></div>`;
  let database: Database | undefined;
  let current: {asked: string} | undefined;
  const asked = (): string => JSON.stringify(["q", "runs", "finding"].map(readAddress));

  // Inputs takes Run away while the text is what was last run, which may have failed or been stopped.
  const allowRerun = (): void => editor.querySelector("button").removeAttribute("disabled");
  editor.querySelector("textarea").addEventListener("input", allowRerun);

  function rest(text: string): void {
    status.textContent = text;
    stopButton.disabled = true;
    allowRerun();
  }

  function stop(): void {
    database?.stop();
    database = undefined;
    rest("Stopped.");
  }

  async function run(): Promise<void> {
    if (!stopButton.disabled) stop();
    const turn = {asked: asked()};
    current = turn;
    output.replaceChildren(scopeNotice());
    status.textContent = database ? "Running…" : "Starting DuckDB…";
    stopButton.disabled = false;
    database ??= openDatabase();
    try {
      const result = await database.rows(editor.value, await linkedScope());
      if (current !== turn) return;
      output.append(resultView(result));
      rest(`${formatCount(result.rows.length, "row")}.`);
    } catch (error) {
      if (current !== turn) return;
      // A refused request is thrown through the engine, which leaves it in no state to go on.
      if (!/^(Parser|Binder|Catalog|Conversion|Out of Range|Invalid Input) Error/.test(messageOf(error))) stop();
      output.append(html`<pre class="sql-error" role="alert" tabindex="0">${messageOf(error)}</pre>`);
      rest("The query failed.");
    }
  }

  editor.addEventListener("submit", () =>
    editor.value === readAddress("q") ? run() : writeAddress({q: editor.value, ...NEW_CHART})
  );
  onAddress(() => asked() === current?.asked || run());
  run();

  const examples = Object.entries(EXAMPLES).map(
    ([name, q]) =>
      html`<button type="button" class="tool" onclick=${() => writeAddress({q, ...ALL_RUNS, ...NEW_CHART})}>${name}</button>`
  );
  return html`<div class="sql">
    <div class="controls-row"><span>Examples</span>${examples}</div>
    ${editor}
    <div class="controls-row">${stopButton}${status}</div>
    ${output}
  </div>`;
}
