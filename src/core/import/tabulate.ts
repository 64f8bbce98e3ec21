// From what a file holds to the tables of an imported run.

import type {ReadOptions} from "../formats/options.js";
import type {Device} from "../formats/profiles/launch.js";
import {counted, type Origin} from "../formats/text/refusal.js";
import {paramsText, type Value} from "../formats/value.js";
import type {Row} from "../runs/tables.js";
import {type Launches, type LaunchRow, NO_STEPS, type StepTables, stepTables} from "../steps/tables.js";
import type {Opened} from "./detect.js";
import {FORMATS, type Format} from "./formats.js";
import {withKnownFigures} from "./known-gpus.js";
import {ABRIDGED, WARNING} from "./notes.js";
import {type ProfileTables, streamProfileTables} from "./profile-tables.js";
import {shortNames} from "./short-name.js";
import {type Summary, summarizeCells} from "./summaries.js";

/** A page loads the summary tables whole, so they stop at this many rows. */
export const SUMMARY_ROWS = 5000;
const MAX_WARNINGS = 20;

export interface ImportOptions extends ReadOptions {
  /** The GPU, where the file does not name it. */
  gpu?: string;
}

export interface Import {
  details: Pick<Row<"runs">, "gpu" | "arch" | "sms" | "method"> & {format: Format; settings?: string};
  tables: ProfileTables &
    StepTables & {launches: LaunchRow[]; summaries: Summary[]; notes: Omit<Row<"notes">, "run_id">[]};
  warnings: string[];
}

/** What all the devices have in common. */
function deviceOf(
  origin: Origin,
  devices: Device[],
  given: string | undefined
): Pick<Row<"runs">, "gpu" | "arch" | "sms"> {
  const all = <Key extends keyof Device>(key: Key) => [...new Set(devices.flatMap((device) => device[key] ?? []))];
  const [names, archs, counts] = [all("gpu"), all("arch"), all("sms")];
  if (given && names.length > 0 && !names.includes(given))
    origin.warn("The file names its own GPU, so --gpu was not used.");
  const gpu = names.sort().join(" and ") || given;
  if (names.length > 1 || archs.length > 1 || counts.length > 1) {
    origin.warn("Kernels ran on devices of different kinds, so occupancy and waves are not worked out.");
    return {gpu: gpu ?? null, arch: null, sms: null};
  }
  const {arch, sms = 0} = withKnownFigures({gpu, arch: archs[0], sms: counts[0]});
  return {gpu: gpu ?? null, arch: arch ?? null, sms: Number.isInteger(sms) && sms > 0 && sms < 2 ** 16 ? sms : null};
}

function* passingTo(take: (value: Value) => void, values: Iterable<Value>): Generator<Value> {
  for (const value of values) {
    take(value);
    yield value;
  }
}

/** Each measurement goes here, and none is kept. The file may be refused after some have gone. */
export type Take = (value: Value) => void;

/** An import without its two long tables. A trace's launches are made when they are asked for. */
export type Streamed = Import & {launches?: Launches};

export function doubting(file: string): Origin & {doubts: Set<string>} {
  const doubts = new Set<string>();
  return {file, doubts, warn: (message) => void doubts.add(message)};
}

export function tabulate(
  origin: ReturnType<typeof doubting>,
  parsed: Opened,
  options: ImportOptions,
  take: Take
): Streamed {
  const {doubts} = origin;
  const {format, models = [], devices = []} = parsed;
  const settings = parsed.settings && {settings: paramsText(Object.entries(parsed.settings))};
  const named = FORMATS[format].holds === "profile" || format === "ptxas";
  const shortName = named ? shortNames() : (name: string): string => name;
  const {measurements, kernel_totals, launch_shapes} =
    "launches" in parsed
      ? streamProfileTables(origin, parsed.launches, shortName)
      : {measurements: parsed.values, kernel_totals: [], launch_shapes: []};
  const {summaries, whole} = summarizeCells(passingTo(take, measurements), SUMMARY_ROWS, shortName);
  const device = deviceOf(origin, devices, options.gpu);
  const trace = "launches" in parsed && parsed.trace;
  const {launches, ...steps} = trace ? stepTables(origin, trace, options) : {...NO_STEPS, launches: undefined};
  if (!trace && (options.step ?? options.batch) !== undefined) {
    origin.warn("Only a trace has steps, so --step and --batch were not used.");
  }

  const warnings = [...doubts].slice(0, MAX_WARNINGS);
  if (doubts.size > MAX_WARNINGS) warnings.push(`…and ${counted(doubts.size - MAX_WARNINGS, "more warning")}.`);
  const notes = warnings.map((text) => ({topic: WARNING, text}));
  if (!whole || launch_shapes.length > SUMMARY_ROWS) {
    const text = `The summary stops at ${counted(SUMMARY_ROWS, "cell")} or launch shapes. The table measurements holds every value.`;
    notes.push({topic: ABRIDGED, text});
  }
  const method = JSON.stringify({timer: FORMATS[format].timer, model: models.join(", ") || undefined});
  return {
    details: {format, ...device, method, ...settings},
    tables: {
      ...{measurements: [], launches: [], kernel_totals, launch_shapes: launch_shapes.slice(0, SUMMARY_ROWS)},
      ...{summaries, notes, ...steps}
    },
    launches,
    warnings
  };
}
