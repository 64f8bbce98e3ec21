// A file's bytes, whole or in parts, and gzip.

import {InputError} from "../../errors.js";
import {checkBytes, refuse} from "./refusal.js";

const SLICE_BYTES = 1 << 16;

/** Unpacks gzip a part at a time, so that a small file of enormous content is stopped at the limit, and not after it. */
export type Gunzip = (bytes: Uint8Array) => AsyncIterable<Uint8Array>;

export const isGzip = (bytes: Uint8Array): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

export function joined(parts: Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  parts.reduce((at, part) => {
    whole.set(part, at);
    return at + part.length;
  }, 0);
  return whole;
}

/** Not every browser can iterate over a stream. */
export async function* partsOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<Uint8Array> {
  const reader = stream.getReader();
  try {
    for (let part = await reader.read(); !part.done; part = await reader.read()) yield part.value;
  } finally {
    await reader.cancel().catch(() => {}); // a stream that has failed cannot be cancelled
  }
}

/** It feeds the stream in slices, each of which is unpacked whole. */
export function webGunzip(parts: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const slices = (async function* () {
    for await (const part of parts) {
      for (let at = 0; at < part.length; at += SLICE_BYTES) yield new Uint8Array(part.subarray(at, at + SLICE_BYTES));
    }
  })();
  const packed = new ReadableStream<BufferSource>({
    async pull(controller) {
      const {done, value} = await slices.next();
      if (done) controller.close();
      else controller.enqueue(value);
    }
  });
  return partsOf(packed.pipeThrough(new DecompressionStream("gzip")));
}

/** The file's content: unpacked if it is gzip, and within the size limit. */
export async function unpack(
  file: string,
  bytes: Uint8Array,
  gunzip: Gunzip = (all) => webGunzip([all])
): Promise<Uint8Array> {
  checkBytes({file}, bytes.length);
  if (!isGzip(bytes)) return bytes;
  const parts: Uint8Array[] = [];
  let length = 0;
  try {
    for await (const part of gunzip(bytes)) {
      parts.push(part);
      length += part.length;
      checkBytes({file}, length);
    }
  } catch (error) {
    if (error instanceof InputError) throw error;
    refuse({file}, "this gzip file is cut off or damaged. Copy it again.");
  }
  return joined(parts);
}
