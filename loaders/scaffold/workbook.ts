// A team's own workbook. It holds the team's findings, kernels and data; the package supplies the rest of the site.

import {existsSync, realpathSync} from "node:fs";
import {cp, lstat, mkdir, readdir, realpath, rename, symlink} from "node:fs/promises";
import {dirname, join, relative} from "node:path";
import {InputError, messageOf} from "../../src/core/errors.js";
import {isRunId} from "../../src/core/runs/run.js";
import {type Log, streamLog} from "../log.js";
import {EXAMPLE_PAGES, MARKER} from "../places.js";
import {withDataLock} from "../store/lock.js";
import {runDir, unlessMissing} from "../store/read.js";
import {stagingDir} from "../store/write.js";
import {createNew, readTemplate, writeNew} from "./files.js";

export interface Initialized {
  /** Paths from the workbook's folder. */
  written: string[];
  /** Those that were there already, and were left as they were. */
  kept: string[];
}

const leadsTo = (path: string, target: string): boolean =>
  existsSync(path) && realpathSync(path) === realpathSync(target);

/** The package by its name in a `node_modules` above, if it has one: that path outlasts an upgrade and a clone. */
function stablePath(home: string, packageDir: string): string {
  for (let folder = home; folder !== dirname(folder); folder = dirname(folder)) {
    const installed = join(folder, "node_modules", "kernel-workbook");
    if (leadsTo(installed, packageDir)) return installed;
  }
  return packageDir;
}

/** A run appears whole or not at all. */
async function copyRun(from: string, dataDir: string, id: string): Promise<boolean> {
  if (existsSync(runDir(dataDir, id))) return false;
  const aside = join(stagingDir(dataDir), id);
  return createNew(runDir(dataDir, id), async () => {
    await cp(runDir(from, id), aside, {recursive: true});
    await rename(aside, runDir(dataDir, id));
  });
}

/** It only adds, so it is safe on a folder that holds other things, and again after an upgrade. */
export async function initWorkbook(
  folder: string,
  packageDir: string,
  {examples}: {examples: boolean},
  log: Log = streamLog()
): Promise<Initialized> {
  const home = await mkdir(folder, {recursive: true})
    .then(() => realpath(folder))
    .catch((error) => {
      throw new InputError(`${folder}: it cannot be made a folder (${messageOf(error)}).`);
    });
  if (leadsTo(home, packageDir))
    throw new InputError(`${folder}: this is the package itself, which is a workbook already. Name another folder.`);
  const core = join(home, "src", "core");
  const held = await lstat(core).catch(() => undefined);
  if (held && !leadsTo(core, join(packageDir, "src", "core"))) {
    throw new InputError(
      held.isSymbolicLink()
        ? `${core}: this link does not lead to the package. Remove it, and any links to old examples, then run init again.`
        : `${core}: it exists, and a workbook needs that name for its link to the package. Choose another folder.`
    );
  }

  const result: Initialized = {written: [], kept: []};
  const record = (path: string, created: boolean): number => result[created ? "written" : "kept"].push(path);
  const write = async (path: string, text: string): Promise<number> =>
    record(path, await writeNew(join(home, path), text));
  const source = stablePath(home, packageDir);
  const link = async (path: string): Promise<void> => {
    const at = join(home, path);
    const create = async () => symlink(relative(await realpath(dirname(at)), join(source, path)), at);
    record(path, await createNew(at, create));
  };

  await write(MARKER, '{"version": 1}\n');
  await write(".gitignore", await readTemplate("gitignore"));
  await write("src/package.json", '{"type": "module"}\n');
  await link("src/core"); // so that a definition's `../core/…` resolves in Node and in an editor, as it does on a page
  for (const path of ["src/findings", "kernels", "data/runs", "data/reported"]) await write(`${path}/.gitkeep`, "");
  if (!examples) return result;

  const findings = await readdir(join(packageDir, "src", "findings"));
  for (const path of [...findings.map((name) => `findings/${name}`), ...EXAMPLE_PAGES]) await link(`src/${path}`);
  // Runs are copied, so that a link to one keeps its evidence when a later package drops it.
  const [from, dataDir] = [join(packageDir, "data"), join(home, "data")];
  const ids = (await unlessMissing(join(from, "runs"), (path) => readdir(path))) ?? [];
  await withDataLock(dataDir, log, undefined, async () => {
    for (const id of ids.filter(isRunId)) record(`data/runs/${id}`, await copyRun(from, dataDir, id));
  });
  return result;
}
