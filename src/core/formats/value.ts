// What the formats that are not profiles give: rows of `measurements`.

import type {Row} from "../runs/tables.js";
import type {Counter} from "./profiles/launch.js";
import {tally} from "./tally.js";

export type Value = Omit<Row<"measurements">, "run_id" | "replicate">;

/** The `experiment` of every import, unless a table's own column names one. */
export const IMPORTED = "imported";

/** The stored form of parameters. A table's may hold text, such as a data type's name. */
export function paramsText(entries: [key: string, value: number | string][]): string {
  const sorted = entries.toSorted(([a], [b]) => (a < b ? -1 : 1));
  const pairs = sorted.map(([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`);
  return ["{", pairs.join(","), "}"].join(""); // one flat string, where a template would keep its three parts
}

export type Settings = Record<string, number | string>;

/** A number only where that loses nothing: `8` is one, and `3.10` and `007` are not. */
export function settingIn(text: string): number | string {
  return /^-?\d/.test(text) && String(Number(text)) === text ? Number(text) : text;
}

/** Counts from 0 for each key, to number a cell's samples. */
export const sampleCounter = tally;

/** Makes the rows of one result at a time. A result in a cell that was met before is its next sample. */
export function resultRows(): (name: string, variant: string, settings: Settings, counters: Counter[]) => Value[] {
  const nextSample = sampleCounter();
  return (name, variant, settings, counters) => {
    const params = paramsText(Object.entries(settings));
    const cell = {experiment: IMPORTED, name, variant, params, sample: nextSample(name, variant, params)};
    return counters.filter(({value}) => Number.isFinite(value)).map((counter) => ({...cell, ...counter}));
  };
}
