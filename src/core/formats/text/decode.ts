// From a file's bytes to its text.

import {chardet} from "jschardet";
import {type Origin, refuse} from "./refusal.js";

export {type Gunzip, unpack} from "./bytes.js";
export {lineAt, plainLines} from "./lines.js";

const CONTEXT_BYTES = 1 << 16;

const BINARY_FORMS: [start: string, advice: string][] = [
  ["NVR\0", "an Nsight Compute report. Export it: ncu --import FILE --csv --page raw"],
  ["NVIDIA Tegra Profiler", "an Nsight Systems report. Export it: nsys stats -r cuda_gpu_trace -f csv FILE"],
  ["SQLite format 3", "an SQLite database. If Nsight Systems wrote it: nsys stats -r cuda_gpu_trace -f csv FILE"],
  ["PK\x03\x04", "a zip archive or a spreadsheet. Unpack it, or save the sheet as CSV."]
];

/** What editors, PowerShell and spreadsheets save: the detector's name for each, and TextDecoder's. */
const ENCODINGS: Record<string, string> = {
  ascii: "utf-8",
  "utf-8": "utf-8",
  "utf-16-le": "utf-16le",
  "utf-16-be": "utf-16be",
  cp1252: "windows-1252"
};

/** The detector reads only the first 200 kB that it is given, and a long table's first µ may come later. */
function tellingPart(bytes: Uint8Array): Uint8Array {
  let at = 0;
  while (at < bytes.length && (bytes[at] as number) < 0x80) at++;
  return bytes.subarray(Math.max(0, at - CONTEXT_BYTES) & ~1);
}

function encodingOf(bytes: Uint8Array): string | undefined {
  const {encoding} = chardet.detect(tellingPart(bytes), {includeEncodings: Object.keys(ENCODINGS), compatNames: false});
  return ENCODINGS[encoding ?? "utf-8"];
}

export function decodeText(origin: Pick<Origin, "file">, bytes: Uint8Array): string {
  const start = String.fromCharCode(...bytes.subarray(0, 32));
  const binary = BINARY_FORMS.find(([mark]) => start.startsWith(mark));
  if (binary) refuse(origin, `this is ${binary[1]}`);
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  if (text.slice(0, 1024).split("\0").length > 4) refuse(origin, "this is not a text file.");
  return text;
}
