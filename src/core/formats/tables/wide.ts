// A table with one column a variant, as Triton's `perf_report` saves it: `N,Triton (GB/s),Torch (GB/s)`.

import type {ReadOptions} from "../options.js";
import {isBlank, isNumeric, numbersOf, splitQuantity} from "../text/numbers.js";
import {checkRows, type Origin, quoted, refuse} from "../text/refusal.js";
import {
  DELIMITERS,
  filledWidth,
  isSummaryWord,
  rowAt,
  rowsFrom,
  type Sheet,
  type SheetRow,
  sheetAt,
  splitHeading
} from "../text/sheet.js";
import {scale, tableUnit} from "../text/units.js";
import {IMPORTED, paramsText, sampleCounter, type Value} from "../value.js";
import {isUnitRow, type Unit} from "./headings.js";
import {TableRows, tableFormat} from "./rows.js";
import {settingsOf} from "./settings.js";
import {type Column, columnsOf, parametersOf} from "./wide-columns.js";

const MAX_TITLE_LINES = 50;
const isAmount = (cell: string): boolean => isNumeric(cell) || tableUnit(splitQuantity(cell)?.[1] ?? "")?.unit === "ns";

/** The header is the last line of words above the first line of numbers. */
function findTable(origin: Origin, text: string): Sheet | undefined {
  const found = DELIMITERS.flatMap((delimiter) => {
    let header: {start: number; width: number} | undefined;
    for (let start = 0, n = 0; start < text.length && n < MAX_TITLE_LINES; n++) {
      const {cells, end} = rowAt(text, start, 0, delimiter);
      const filled = cells.filter(Boolean);
      const comment = cells[0]?.startsWith("#") && header === undefined && !cells.some((c) => splitHeading(c).bracket);
      if (header && filled.some(isAmount)) return {...header, delimiter};
      // A variant may be named by a number, but not every column.
      const words = filled.length > 1 && !comment && !isNumeric(filled[0] as string);
      if (words && !(header && isUnitRow(cells))) header = {start, width: filled.length};
      start = end;
    }
    const alone = header && rowsFrom(text, rowAt(text, header.start, 0, delimiter).end, delimiter).next().done;
    return header && alone && header.start === 0 ? {...header, delimiter} : [];
  });
  const [best] = found.sort((a, b) => b.width - a.width);
  return best && sheetAt(origin, text, best.start, best.delimiter);
}

const anyUnit = (written: string): Unit => tableUnit(written) ?? {unit: written, factor: 1, metric: "value"};

function checkUnits({origin, header}: Sheet, series: Column[], given: Unit | undefined): void {
  if (series.length === 0) refuse(origin, "the table has no column of values.", header.line);
  const lacking = series.filter(
    ({unit, implied, unitColumn}) => !(unit ?? implied ?? given) && unitColumn === undefined
  );
  if (lacking.length === 0) return;
  const names =
    lacking
      .slice(0, 8)
      .map(({heading}) => quoted(heading))
      .join(", ") + (lacking.length > 8 ? " and more" : "");
  refuse(
    origin,
    `no unit is given for ${names}. Give one with --unit, as in --unit GB/s, and if you like a metric with --metric.`,
    header.line
  );
}

function* valuesOf(sheet: Sheet, options: ReadOptions): Generator<Value> {
  const {origin, header} = sheet;
  const table = new TableRows(sheet);
  const numbers = numbersOf(sheet, [...Array(filledWidth(header.cells)).keys()], options.decimal);
  const [firstRow] = sheet.rows();
  if (!firstRow) table.finish([]);
  const columns = columnsOf(sheet, numbers);
  const params = parametersOf(sheet, columns, options.params);
  const given = options.unit ? anyUnit(options.unit) : undefined;
  const series = columns.filter((column) => !params.includes(column));
  checkUnits(sheet, series, given);

  // The flag comes last: a unit in the file beats it.
  const unitAt = ({unit, implied, unitColumn = -1, heading}: Column, {cells, line}: SheetRow): Unit =>
    unit ??
    implied ??
    (cells[unitColumn] ? anyUnit(cells[unitColumn]) : given) ??
    refuse(origin, `${quoted(heading)} has no unit in this row. Give one with --unit.`, line);
  // Where the units differ, --metric names the columns in the flag's unit, or else the times.
  const kinds = new Set(
    series.map(
      ({unit, implied, unitColumn}) => (unit ?? implied ?? (unitColumn === undefined ? given : undefined))?.unit
    )
  );
  const [sole] = kinds.size === 1 ? kinds : [];
  const namedUnit = sole ?? (options.metric === "duration" ? "ns" : (given?.unit ?? "ns"));
  if (options.metric === "duration" && !kinds.has("ns") && !kinds.has(undefined)) {
    refuse(origin, "--metric duration needs a unit of time.", header.line);
  }

  const isSummary = (cells: string[]): boolean =>
    (isSummaryWord(cells[0] ?? "") && !columns[0]?.words) ||
    params.some(({index, words}) => !words && isSummaryWord(cells[index] ?? ""));
  const [setting, nextSample] = [settingsOf(sheet, numbers), sampleCounter()];
  const unitColumns = [...new Set(series.flatMap(({unitColumn}) => unitColumn ?? []))];
  const name = options.name ?? "table";
  let length = 0;
  for (const row of table.read(isSummary)) {
    if (length === 0 && isUnitRow(row.cells)) continue;
    const settings = paramsText(
      params.map(({index, title, words}) => {
        if (!words && isBlank(row.cells[index] ?? ""))
          refuse(origin, `the parameter ${quoted(title)} has no value.`, row.line);
        return [title, words ? (row.cells[index] ?? "") : setting(row, index)];
      })
    );
    const sample = nextSample(settings, ...unitColumns.map((column) => anyUnit(row.cells[column] ?? "").unit));
    for (const column of series) {
      const quantity = numbers.quantity(row, column.index);
      const own = quantity && tableUnit(quantity.unit);
      const {unit, factor, metric: implied} = own ?? unitAt(column, row);
      const value = scale((own ? quantity.value : numbers.orBlank(row, column.index)) ?? Number.NaN, factor);
      const metric = (unit === namedUnit && options.metric) || implied;
      if (unit === "ns" && value < 0) refuse(origin, "a duration cannot be negative.", row.line);
      if (!Number.isFinite(value)) table.blanks.push(row.line);
      else if (unit === "ns" && value === 0) table.zeros.push(row.line);
      else {
        checkRows(origin, ++length);
        yield {experiment: IMPORTED, name, variant: column.title, params: settings, sample, metric, value, unit};
      }
    }
  }
  table.finish({length});
}

export const [wideTable, parseWideTable] = tableFormat("Table in wide form", findTable, valuesOf);
