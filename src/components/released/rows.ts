// A run's measurements shaped for charts, as release 0.1 had them. New pages use `timingsOf`, or the view `timings`.

import {type ColumnTable, from} from "npm:arquero";
import {cellsOf, type Selector, summarize} from "../../core/runs/cells.js";
import type {Metric} from "../../core/runs/metrics.js";
import type {Run} from "../../core/runs/run.js";
import {keysOf} from "../figure/table.js";

export {sqlString as sqlText} from "../../core/sql/text.js";
export {cellSql, tableSql, valuesSql} from "../figure/queries.js";

/** Arquero would take its columns from the first row alone, and variants differ in their settings. */
export const tableOf = (rows: object[]): ColumnTable => from(rows, keysOf(rows));

export const rowsOf = <Row>(table: ColumnTable): Row[] => table.objects() as Row[];

/** One row a cell: `metric`, `name`, `variant`, each parameter, and the median as `estimate`, `low` and `high`. */
export function cellTable(run: Run | undefined, metrics: Metric | Metric[], selector?: Selector): ColumnTable {
  const rows = [metrics].flat().flatMap((metric) =>
    (run ? cellsOf(run, metric, selector) : []).map((cell) => ({
      ...cell.params,
      ...{metric, name: cell.name, variant: cell.variant},
      ...summarize(cell)
    }))
  );
  // The columns that a caller may name exist even where the run has no such cell.
  const params = run ? cellsOf(run, "duration").map((cell) => cell.params) : [];
  return from(rows, [
    ...new Set(["metric", "name", "variant", ...keysOf([...params, ...rows]), "estimate", "low", "high"])
  ]);
}
