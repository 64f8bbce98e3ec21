// Which folder a build may replace: one that is new, is empty, or holds only what an earlier build put there.

import {constants} from "node:fs";
import {access, readdir, readFile, readlink, realpath, stat, writeFile} from "node:fs/promises";
import {basename, dirname, join, posix, resolve, sep} from "node:path";
import {InputError, messageOf} from "../../src/core/errors.js";
import {unlessMissing} from "../store/read.js";

/** Lists all that a build put in its folder. */
const MANIFEST = ".workbook-site";

/** The path with every link followed, even one to a folder that does not exist yet. */
export async function realPlace(named: string): Promise<string> {
  const path = resolve(named);
  const real = await unlessMissing(path, (path) => realpath(path));
  if (real) return real;
  const parent = await realPlace(dirname(path));
  const target = await readlink(path).catch(() => undefined);
  return target === undefined ? join(parent, basename(path)) : realPlace(resolve(parent, target));
}

export const isWithin = (path: string, folder: string): boolean => join(path, sep).startsWith(join(folder, sep));

/** Everything below a folder, each folder before what it holds. Links are not followed. */
async function* entriesOf(root: string, folder = "."): AsyncGenerator<{path: string; isLink: boolean}> {
  const entries = await unlessMissing(join(root, folder), (path) => readdir(path, {withFileTypes: true}));
  for (const entry of entries ?? []) {
    const path = posix.join(folder, entry.name);
    yield {path, isLink: entry.isSymbolicLink()};
    if (entry.isDirectory()) yield* entriesOf(root, path);
  }
}

export async function writeManifest(site: string): Promise<void> {
  const paths: string[] = [];
  for await (const {path} of entriesOf(site)) paths.push(path);
  await writeFile(join(site, MANIFEST), paths.join("\n"));
}

/** Refuses a folder that a build could not replace without losing somebody's files. */
export async function checkContents(out: string): Promise<void> {
  const manifest = (await unlessMissing(join(out, MANIFEST), (path) => readFile(path, "utf8"))) ?? "";
  const listed = new Set([MANIFEST, ...manifest.split("\n")]);
  // Release 0.1.0 listed the top level alone. It wrote the list last, so whatever is newer is not its own.
  const isOlder = async (path: string): Promise<boolean> => {
    const [entry, list] = await Promise.all([stat(join(out, path)), stat(join(out, MANIFEST))]);
    return entry.isDirectory() || entry.mtimeMs <= list.mtimeMs;
  };
  const topOnly = !manifest.includes("/");
  for await (const {path, isLink} of entriesOf(out)) {
    if (basename(path) === ".DS_Store") continue;
    if (!isLink && (listed.has(path) || (topOnly && path.includes("/") && (await isOlder(path))))) continue;
    throw new InputError(
      `${out}: it holds ${path}, which is no part of a built workbook, and a build replaces the whole folder. Move that away, or choose an empty or new folder.`
    );
  }
}

/** Refuses a place where a site cannot go, whatever it holds. */
export async function checkPlace(out: string, dataDir: string): Promise<void> {
  const [data, runs] = [await realPlace(dataDir), await realPlace(join(dataDir, "runs"))];
  if (isWithin(data, out) || isWithin(out, runs))
    throw new InputError(`${out}: a site there would be mixed with the stored runs in ${runs}. Choose another folder.`);
  const found = await unlessMissing(out, (path) => stat(path));
  if (!found) return;
  if (!found.isDirectory()) throw new InputError(`${out}: this is a file. Choose an empty or new folder.`);
  await access(out, constants.W_OK).catch((error) => {
    throw new InputError(`${out}: it cannot be written (${messageOf(error)}).`);
  });
  if (found.dev !== (await stat(dirname(out))).dev)
    throw new InputError(`${out}: this is a mount point, which a build cannot replace. Name a folder inside it.`);
}
