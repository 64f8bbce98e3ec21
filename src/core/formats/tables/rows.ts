// What long and wide tables share: which rows count, and what is said of those that do not.

import type {FormatSpec} from "../format.js";
import type {ReadOptions} from "../options.js";
import {isNumeric} from "../text/numbers.js";
import {type Origin, quoted, refuse, someLines} from "../text/refusal.js";
import {checkWidth, filledWidth, keyOf, type Sheet, type SheetRow} from "../text/sheet.js";
import type {Value} from "../value.js";

/** Walks a table's rows of data, and keeps the lines that were left out. */
export class TableRows {
  readonly blanks: number[] = [];
  /** Lines with a time of zero. */
  readonly zeros: number[] = [];
  private readonly summaries: number[] = [];
  private doubtfulEnd: number | undefined;

  constructor(private readonly sheet: Sheet) {
    const {origin, header} = sheet;
    const seen = new Set<string>();
    for (const heading of header.cells.filter(Boolean)) {
      if (seen.has(heading.toLowerCase())) refuse(origin, `two columns are headed ${quoted(heading)}.`, header.line);
      seen.add(heading.toLowerCase());
    }
  }

  *read(isSummary: (cells: string[]) => boolean): Generator<SheetRow> {
    const {sheet} = this;
    const headings = sheet.header.cells;
    const width = filledWidth(headings);
    const firstKey = keyOf(headings[width - 1] as string);
    let [rows, shortest] = [0, Infinity];
    for (const row of sheet.rows()) {
      const {cells, line, last} = row;
      if (cells[0]?.startsWith("#") && filledWidth(cells) < width) continue;
      const end = cells[width - 1] ?? "";
      if (end.length === headings[width - 1]?.length && keyOf(end) === firstKey && !cells.some(isNumeric)) continue; // the header again
      if (isSummary(cells)) {
        this.summaries.push(line);
        continue;
      }
      checkWidth(sheet, row, width);
      // A file that ends inside its last cell shows it only by that cell's length.
      if (last && rows > 0 && cells.length === width && end.length < shortest) this.doubtfulEnd = line;
      shortest = Math.min(shortest, end.length);
      rows++;
      yield row;
    }
  }

  /** `values` is what the table gave, or only their number. */
  finish<Values extends {length: number}>(values: Values): Values {
    const {origin} = this.sheet;
    const rounded = "was rounded to zero, or not measured. Save more digits: in Triton, raise save_precision.";
    if (values.length === 0 && this.zeros.length > 0) refuse(origin, `every time ${rounded}`);
    if (values.length === 0) refuse(origin, `the table has no rows${this.blanks.length > 0 ? " with a value" : ""}.`);
    if (this.zeros.length > 0) origin.warn(`In ${someLines([...new Set(this.zeros)])}, a time ${rounded}`);
    if (this.summaries.length > 0)
      origin.warn(`Totals and other summaries are not samples, and were left out: ${someLines(this.summaries)}.`);
    if (this.blanks.length > 0)
      origin.warn(`Values that are empty, n/a or not finite were left out: ${someLines([...new Set(this.blanks)])}.`);
    if (this.doubtfulEnd)
      origin.warn(`Line ${this.doubtfulEnd} has no line end and a short last cell, so the file may be cut off there.`);
    return values;
  }
}

/** A format, and a parser that reads all of its values at once. Both give undefined where `find` finds no table. */
export function tableFormat(
  title: string,
  find: (origin: Origin, text: string) => Sheet | undefined,
  valuesOf: (sheet: Sheet, options: ReadOptions) => Iterable<Value>
): [FormatSpec, parse: (origin: Origin, text: string, options?: ReadOptions) => Value[] | undefined] {
  const open = (origin: Origin, text: string, options: ReadOptions) => {
    const sheet = find(origin, text);
    return sheet && {values: valuesOf(sheet, options)};
  };
  return [
    {title, timer: "not stated in the table", holds: "table", text: open},
    (origin, text, options = {}) => {
      const table = open(origin, text, options);
      return table && [...table.values];
    }
  ];
}
