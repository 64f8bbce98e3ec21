// Imports a file that is in memory. open.ts does the same for one that comes in parts.

import {decodeText} from "../formats/text/decode.js";
import type {Value} from "../formats/value.js";
import {openText} from "./detect.js";
import {doubting, type Import, type ImportOptions, type Streamed, type Take, tabulate} from "./tabulate.js";

export {type Import, type ImportOptions, type Streamed, SUMMARY_ROWS} from "./tabulate.js";

/** `content` is already unpacked; `file` names it in errors, and has no other effect. */
export function readImport(file: string, content: Uint8Array, options: ImportOptions = {}): Import {
  const measurements: Value[] = [];
  const {launches, ...imported} = streamImport(file, content, options, (value) => measurements.push(value));
  return {...imported, tables: {...imported.tables, measurements, launches: [...(launches?.() ?? [])]}};
}

export function streamImport(file: string, content: Uint8Array, options: ImportOptions, take: Take): Streamed {
  const origin = doubting(file);
  return tabulate(origin, openText(origin, decodeText(origin, content), options), options, take);
}
