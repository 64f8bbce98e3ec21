import type {Selector} from "../../core/runs/cells.js";
import type {Metric} from "../../core/runs/metrics.js";
import type {Param} from "../../core/runs/params.js";
import type {Run} from "../../core/runs/run.js";
import {sqlName, sqlString} from "../../core/sql/text.js";
import {keysOf} from "./table.js";

/** A condition on `params` itself, since a parameter's column may have another name or type over several runs. */
function hasParam([key, value]: [string, Param]): string {
  const entry = `${JSON.stringify(key)}:${JSON.stringify(value)}`;
  return `(contains(params, ${sqlString(`${entry},`)}) OR suffix(params, ${sqlString(`${entry}}`)}))`;
}

/** The query for the medians of some of a run's cells. */
export function cellSql(
  run: Run | undefined,
  metrics: Metric | Metric[],
  {variant, name, where = {}}: Selector = {}
): string | undefined {
  if (!run) return undefined;
  const conditions = [
    `run_id = ${sqlString(run.info.run_id)}`,
    `metric IN (${[metrics].flat().map(sqlString).join(", ")})`,
    ...(variant === undefined ? [] : [`variant = ${sqlString(variant)}`]),
    ...(name === undefined ? [] : [`name = ${sqlString(name)}`]),
    ...Object.entries(where).map(hasParam)
  ];
  return `SELECT metric, name, variant, params, median(value) AS median, unit, count(*) AS samples
FROM measurements
WHERE ${conditions.join("\n  AND ")}
GROUP BY ALL
ORDER BY ALL`;
}

/** The query for some runs' rows of a table, whole or in part. */
export function runsSql(ids: string[], table: string, condition?: string): string {
  const runs = `run_id IN (${ids.map(sqlString).join(", ")})`;
  return `SELECT *\nFROM ${table}\nWHERE ${runs}${condition ? `\n  AND ${condition}` : ""}`;
}

export const tableSql = (run: Run | undefined, table: string, condition?: string): string | undefined =>
  run && runsSql([run.info.run_id], table, condition);

/** Servers refuse an address much over 8 kB. */
const LONGEST_LINKED_QUERY = 7000;

function sqlValue(value: unknown): string {
  if (typeof value === "number") return Number.isFinite(value) ? `${Number(value.toPrecision(9))}` : "NULL";
  if (typeof value === "boolean") return `${value}`;
  return value === null || value === undefined ? "NULL" : sqlString(String(value));
}

/** Rows that no stored table holds, such as a model's, written out as a query. Undefined if no link could hold it. */
export function valuesSql(rows: object[]): string | undefined {
  if (rows.length * 10 > LONGEST_LINKED_QUERY) return undefined;
  const keys = keysOf(rows);
  const values = rows.map((row) => `(${keys.map((key) => sqlValue(row[key as keyof object])).join(",")})`);
  const columns = keys.map(sqlName);
  const query = `SELECT * FROM (VALUES\n${values.join(",\n")}\n) AS chart (${columns.join(", ")})`;
  return `${new URLSearchParams({query})}`.length > LONGEST_LINKED_QUERY ? undefined : query;
}
