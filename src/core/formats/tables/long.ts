// A table with one value a row: name, variant, metric, value and unit. Any other column is a parameter.

import type {ReadOptions} from "../options.js";
import {isNumeric, numbersOf} from "../text/numbers.js";
import {quoted, refuse} from "../text/refusal.js";
import {findSheet, isSummaryWord, keyOf, type Sheet} from "../text/sheet.js";
import {type Conversion, scale, tableUnit} from "../text/units.js";
import {IMPORTED, paramsText, sampleCounter, type Value} from "../value.js";
import {isUnitRow, unbracketed, unitInBrackets, unitInName} from "./headings.js";
import {TableRows, tableFormat} from "./rows.js";
import {settingsOf} from "./settings.js";

const REQUIRED = ["name", "variant", "metric", "value", "unit"];
const FIXED = [...REQUIRED, "experiment", "sample"];
const NAMES_A_TIME = /(^|[_ ])(duration|time|latency|runtime|elapsed)$/i;
const MAX_SAMPLE = 2 ** 31 - 1;

const unitIn = (name: string): Conversion | undefined => unitInBrackets(name)?.unit ?? unitInName(name);

/** `value (ms)` is the value, and `metric_unit` the unit, unless another column has the plain heading. */
function keysOf(headings: string[]): string[] {
  const plain = headings.map(keyOf);
  return plain.map((key, i) => {
    if (!plain.includes("unit") && /^(metric|value|time)?units?$/.test(key)) return "unit";
    return !plain.includes("value") && key.startsWith("value") && unitIn(headings[i] as string) ? "value" : key;
  });
}

function layoutOf(sheet: Sheet, options: ReadOptions) {
  const {cells: headings, line} = sheet.header;
  const keys = keysOf(headings);
  const [name = 0, variant = 0, metric = 0, value = 0, unit = 0, experiment = 0, sample = 0] = FIXED.map((key) =>
    keys.indexOf(key)
  );
  const [first, second] = sheet.rows();
  const unitRow = first && isUnitRow(first.cells) ? first : undefined;
  const stated = unitIn(headings[value] ?? "") ?? tableUnit(unbracketed(unitRow?.cells[value]));
  const missing = REQUIRED.filter((key) => !keys.includes(key) && !(key === "unit" && (stated || options.unit)));
  if (missing.length > 0) {
    const advice = missing.includes("unit") ? " Add the column, or give --unit." : "";
    refuse(
      sheet.origin,
      `the header lacks ${missing.join(", ")}. A long table needs ${REQUIRED.join(", ")}.${advice}`,
      line
    );
  }
  // Where the fixed headings have been given capitals, so have the others.
  const recased = !headings[value]?.startsWith("value");
  const params = headings.flatMap((heading, column) =>
    heading === "" || FIXED.includes(keys[column] as string)
      ? []
      : {key: recased ? heading.toLowerCase() : heading, column}
  );
  const numericParams = params.filter(({column}) => isNumeric((unitRow ? second : first)?.cells[column] ?? ""));
  const isSummary = (cells: string[]): boolean =>
    isSummaryWord(cells[sample] ?? "") ||
    numericParams.some(({column}) => isSummaryWord(cells[column] ?? "")) ||
    (!(cells[name] && cells[metric]) && cells.some(isSummaryWord));
  return {keys, name, variant, metric, value, unit, experiment, sample, params, unitRow, stated, isSummary};
}

function* valuesOf(sheet: Sheet, options: ReadOptions): Generator<Value> {
  const {origin} = sheet;
  const {keys, name, variant, metric, value, unit, experiment, sample, params, unitRow, stated, isSummary} = layoutOf(
    sheet,
    options
  );
  const numbers = numbersOf(sheet, [value, ...params.map(({column}) => column)], options.decimal);
  const setting = settingsOf(sheet, numbers);
  const table = new TableRows(sheet);
  const conversions = new Map<string, Conversion>();
  // The flag comes last: a unit in the file beats it.
  const conversionOf = (written: string, what: string): Conversion => {
    const [key, given] = [written || `\0${what}`, written || options.unit || ""];
    const known = conversions.get(key) ??
      (written ? undefined : (stated ?? unitIn(what))) ??
      tableUnit(given) ?? {unit: given, factor: 1};
    if (conversions.size < 1000) conversions.set(key, known);
    return known;
  };
  const [nextSample, timesSeen] = [sampleCounter(), sampleCounter()];
  let length = 0;
  for (const row of table.read(isSummary)) {
    const {cells, line} = row;
    if (line === unitRow?.line) continue;
    const filled = (column: number): string => cells[column] || refuse(origin, `the ${keys[column]} is empty.`, line);
    const what = filled(metric).toLowerCase() === "duration" ? "duration" : filled(metric);
    const quantity = numbers.quantity(row, value);
    const own = quantity && tableUnit(quantity.unit);
    const number = own ? quantity.value : numbers.orBlank(row, value);
    if (number === undefined) {
      table.blanks.push(line);
      continue;
    }
    const conversion = own ?? conversionOf(cells[unit] ?? "", what);
    if (conversion.unit !== "ns" && (what === "duration" || (conversion.unit === "" && NAMES_A_TIME.test(what)))) {
      const cause = conversion.unit
        ? `${quoted(cells[unit] || conversion.unit)} is not a unit of time`
        : `${what === "duration" ? "the duration" : quoted(what)} has no unit`;
      refuse(origin, `${cause}${row.last ? ", or the file is cut off" : ""}. Write ns, us, ms or s.`, line);
    }
    if (what === "duration" && number < 0) refuse(origin, "a duration cannot be negative.", line);
    if (what === "duration" && number === 0) table.zeros.push(line);
    const stored = scale(number, conversion.factor);
    if (!Number.isFinite(stored)) refuse(origin, "the value is too large.", line);

    const found: Value = {
      experiment: cells[experiment] || IMPORTED,
      name: filled(name),
      variant: cells[variant] as string,
      params: paramsText(
        params.flatMap(({key, column}): [string, number | string][] =>
          cells[column] ? [[key, setting(row, column)]] : []
        )
      ),
      sample: 0,
      metric: what,
      value: stored,
      unit: conversion.unit
    };
    const cell = [found.experiment, found.name, found.variant, found.params, what, found.unit];
    const next = nextSample(...cell);
    found.sample = sample < 0 ? next : (numbers.orBlank(row, sample) ?? next);
    if (!Number.isInteger(found.sample) || found.sample < 0 || found.sample > MAX_SAMPLE) {
      refuse(origin, `the sample ${quoted(cells[sample] ?? "")} is not a whole number from 0 up.`, line);
    }
    if (sample >= 0 && timesSeen(...cell, String(found.sample)) > 0) {
      refuse(
        origin,
        `an earlier row has the same name, variant, parameters, metric and sample (${found.sample}).`,
        line
      );
    }
    length++;
    yield found;
  }
  table.finish({length});
}

const isHeader = (headings: string[]): boolean =>
  REQUIRED.filter((key) => headings.map(keyOf).includes(key)).length >= 3;

export const [longTable, parseLongTable] = tableFormat(
  "Table in long form",
  (origin, text) => findSheet(origin, text, /value|metric/, isHeader),
  valuesOf
);
