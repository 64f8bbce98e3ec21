// Imports a file whose bytes come in parts. A PyTorch trace, which the profiler writes in UTF-8, is read as it passes.
// Any other file is small enough to be gathered first.

import {InputError} from "../errors.js";
import type {ReadOptions} from "../formats/options.js";
import {isGzip, joined} from "../formats/text/bytes.js";
import {jsonStart} from "../formats/text/json.js";
import {checkBytes, LIMITS, type Origin, refuse} from "../formats/text/refusal.js";
import {type Opened, openText, openTrace} from "./detect.js";
import {doubting, type ImportOptions, type Streamed, type Take, tabulate} from "./tabulate.js";

export type Parts = AsyncIterable<Uint8Array>;

export interface FileSource {
  /** Names it in errors, and has no other effect. */
  file: string;
  /** As it is stored; 0 if that is not known. */
  bytes: number;
  parts: Parts;
  gunzip(parts: Parts): Parts;
  /** For a file that is gathered. */
  decodeText(origin: Origin, bytes: Uint8Array): string | Promise<string>;
  /** Sees the unpacked content pass. */
  onContent?(part: Uint8Array): void;
}

/** The profiler writes its devices and process groups before the events. */
const HEAD_BYTES = 1 << 20;
const TRACE = /"traceEvents"\s*:\s*\[|^\[\s*\{[^{}]*"ph"\s*:/;

/** The first `bytes` or more, and all the parts again. */
async function peek(parts: Parts, bytes: number): Promise<[head: Uint8Array, parts: Parts]> {
  const rest = parts[Symbol.asyncIterator]();
  const first: Uint8Array[] = [];
  for (let length = 0; length < bytes; ) {
    const {done, value} = await rest.next();
    if (done) break;
    first.push(value);
    length += value.length;
  }
  async function* again(): Parts {
    yield* first;
    yield* {[Symbol.asyncIterator]: () => rest};
  }
  return [joined(first), again()];
}

async function* unpacked({file, parts: stored, gunzip}: FileSource): Parts {
  const [head, parts] = await peek(stored, 2);
  if (!isGzip(head)) return yield* parts;
  try {
    yield* gunzip(parts);
  } catch (error) {
    throw error instanceof InputError ? error : refuse({file}, "this gzip file is cut off or damaged. Copy it again.");
  }
}

async function* limited(source: FileSource, parts: Parts, limit: number): Parts {
  checkBytes(source, source.bytes, limit);
  let length = 0;
  for await (const part of parts) {
    length += part.length;
    checkBytes(source, length, limit);
    source.onContent?.(part);
    yield part;
  }
}

async function* textFrom(start: number, parts: Parts): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let left = start;
  for await (const part of parts) {
    // Streaming is six times slower, and only a part that may end inside a character needs it.
    const text = decoder.decode(part, {stream: (part.at(-1) ?? 0x80) >= 0x80});
    yield text.slice(left);
    left = Math.max(0, left - text.length);
  }
}

async function openSource(origin: Origin, source: FileSource, options: ReadOptions): Promise<Opened> {
  checkBytes(source, source.bytes, LIMITS.traceBytes);
  const [head, parts] = await peek(unpacked(source), HEAD_BYTES);
  const text = new TextDecoder().decode(head);
  const start = jsonStart(text);
  if (start >= 0 && TRACE.test(text.slice(start))) {
    return openTrace(origin, textFrom(start, limited(source, parts, LIMITS.traceBytes)), options);
  }
  const all: Uint8Array[] = [];
  for await (const part of limited(source, parts, LIMITS.bytes)) all.push(part);
  return openText(origin, await source.decodeText(origin, joined(all.splice(0))), options);
}

/** The command and the drop page both call this. The file may be gzipped, or too large for memory. */
export async function importSource(
  source: FileSource,
  options: ImportOptions,
  take: Take = () => {}
): Promise<Streamed> {
  const origin = doubting(source.file);
  return tabulate(origin, await openSource(origin, source, options), options, take);
}
