// What the views of an import draw: a stored run's summary tables, or those of a file that was just read.

import {html} from "npm:htl";
import type {Import} from "../../core/import/read.js";
import type {RunInfo} from "../../core/runs/run.js";
import type {OpenTrace} from "../../core/steps/parts.js";
import {runsSql} from "../figure/queries.js";
import {importedSource} from "../figure/sources.js";

export type Shown = Omit<Import["tables"], "measurements" | "launches"> & {
  info: Pick<RunInfo, "label" | "format" | "gpu" | "arch" | "sms" | "method"> &
    Partial<Pick<RunInfo, "run_id" | "created_at" | "tables" | "parent_run">>;
  kernelGroups?: string;
  /** A dropped trace has its launches at hand. */
  rowsOf?: OpenTrace["rowsOf"];
};

export {importedSource};

/** The query for some runs' rows. A dropped file has none: a link would carry its rows to the server. */
export function rowsSql(runs: {info: {run_id?: string}}[], table: string, condition?: string): string {
  const ids = runs.flatMap(({info}) => info.run_id ?? []);
  return ids.length === 0 ? "" : runsSql(ids, table, condition);
}

/** A figure's credit and its query, for rows from one of an import's tables. */
export const fromTable = (shown: Shown, table: string, condition?: string) => ({
  sources: [importedSource(shown)],
  sql: rowsSql([shown], table, condition)
});

/** With `firstOf`, only for pages written against release 0.1. The views keep every row. */
export const MOST_ROWS = 300;

export const firstOf = (count: number): string =>
  count > MOST_ROWS ? ` These are the first ${MOST_ROWS} of ${count.toLocaleString("en-US")}.` : "";

/** The short name, which opens to the full one. */
export const KERNEL = {
  label: "kernel",
  format: (short: string, {name}: {name: string}): Node =>
    html`<details class="kernel-name"><summary title=${short}>${short}</summary><code>${name}</code></details>`
};
