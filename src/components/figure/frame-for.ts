// What a figure's frame can tell from its rows, so that a cell need give only a title.

import {formatBytes, formatDuration, formatRatio} from "../../core/format.js";
import {originOf} from "../sql/origin.js";
import type {Frame} from "./frame.js";
import type {Source} from "./sources.js";
import type {Columns} from "./table.js";

export type Wording<Row extends object> = Partial<Omit<Frame<Row>, "title" | "rows">> & {
  /** The query's result that the rows were worked out from, where they are not that result itself. */
  from?: object;
};

const FORMAT_UNITS = new Map<unknown, string>([
  [formatDuration, "ns"],
  [formatBytes, "bytes"],
  [formatRatio, "×"]
]);

/** A table shows a value with its unit, and a CSV holds the bare number. */
function unitsOf(columns: Columns<object> = {}): Record<string, string> {
  const units = Object.entries(columns).map(([key, column]) =>
    typeof column === "string" ? [key, column] : [key, FORMAT_UNITS.get(column.format) ?? column.label]
  );
  return Object.fromEntries(units.filter(([key, unit]) => key !== unit));
}

function sourcesNamedBy(rows: Partial<Source>[]): Source[] {
  const named = rows.flatMap(({kind, gpu = null, run_id}) => (kind ? [{kind, gpu, run_id}] : []));
  return [...new Map(named.map((source) => [JSON.stringify(source), source])).values()];
}

const anchorFor = (title: string): string => (title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join("-");

export function frameFor(title: string, given: Iterable<object>, wording: Wording<object>): Frame {
  const {id = anchorFor(title), caption = "", columns, sql, empty} = wording;
  const origin = originOf(wording.from ?? given);
  const rows = Array.from(given, (row) => ({...row}));
  return {
    ...{id, title, caption, rows, columns, sql, empty},
    sources: wording.sources ?? origin?.sources ?? sourcesNamedBy(rows),
    units: {...unitsOf(columns), ...wording.units},
    sqlUrl: wording.sqlUrl ?? origin?.url
  };
}
