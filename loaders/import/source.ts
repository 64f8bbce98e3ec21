// A file on disk, or a pipe, as the importer reads it.

import {createReadStream} from "node:fs";
import {stat} from "node:fs/promises";
import {pipeline} from "node:stream";
import {createGunzip} from "node:zlib";
import {InputError, messageOf} from "../../src/core/errors.js";
import type {FileSource, Parts} from "../../src/core/import/open.js";

/** A part's text and objects fit the processor's cache. Reading so little at a time would wait on every read. */
const PART_BYTES = 1 << 16;
const READ_BYTES = 1 << 20;

function unreadable(file: string, error: unknown): never {
  const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
  throw new InputError(`${file}: ${missing ? "there is no such file" : `it cannot be read (${messageOf(error)})`}.`);
}

async function* partsOf(file: string): Parts {
  try {
    for await (const read of createReadStream(file, {highWaterMark: READ_BYTES})) {
      for (let at = 0; at < read.length; at += PART_BYTES) yield read.subarray(at, at + PART_BYTES);
    }
  } catch (error) {
    unreadable(file, error);
  }
}

/** In Node, several times as fast as the web stream that the browser uses. A failure reaches whoever reads the parts. */
const gunzip = (parts: Parts): Parts => pipeline(parts, createGunzip({chunkSize: PART_BYTES}), () => {});

/** Its detector takes 0.2 s to load, and a trace needs none. */
const decodeText: FileSource["decodeText"] = async (origin, bytes) =>
  (await import("../../src/core/formats/text/decode.js")).decodeText(origin, bytes);

export async function fileSource(file: string): Promise<FileSource> {
  const found = await stat(file).catch((error) => unreadable(file, error));
  if (found.isDirectory()) throw new InputError(`${file}: this is a folder. Name the files in it.`);
  return {file, bytes: found.size, parts: partsOf(file), gunzip, decodeText};
}
