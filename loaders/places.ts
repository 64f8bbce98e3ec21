import {existsSync, realpathSync} from "node:fs";
import {dirname, join, resolve, sep} from "node:path";
import {fileURLToPath} from "node:url";
import {InputError} from "../src/core/errors.js";

/** The three folders that a command works with. None is assumed to lie inside another. */
export interface Places {
  /** This package: its kernels, its loaders and its dependencies. */
  packageDir: string;
  /** The site's root: pages and findings' definitions. */
  siteRoot: string;
  /** Stored runs and reported figures. */
  dataDir: string;
}

export const PACKAGE_DIR = resolve(fileURLToPath(import.meta.url), "../..");

/** The file that makes a folder a team's workbook. */
export const MARKER = "workbook.json";

/** Pages of the package, beside `findings/`, that show its own findings. A team's site has them only as examples. */
export const EXAMPLE_PAGES = ["scoreboard.md"];

function enclosingWorkbook(folder: string): string | undefined {
  if (existsSync(join(folder, MARKER))) return folder;
  return folder === dirname(folder) ? undefined : enclosingWorkbook(dirname(folder));
}

/**
 * The workbook that holds the working directory, else the package's own. Framework starts its config and data loaders
 * as it likes, so the environment carries the folders to them.
 */
export function places({data = process.env.WORKBOOK_DATA}: {data?: string} = {}): Places {
  const root = process.env.WORKBOOK_ROOT;
  const team = enclosingWorkbook(root === undefined ? process.cwd() : resolve(root, ".."));
  // The next install would wipe whatever was stored in the package.
  if (!team && root === undefined && data === undefined && PACKAGE_DIR.split(sep).includes("node_modules"))
    throw new InputError(`${process.cwd()}: no workbook holds this folder. To make one here: workbook init .`);
  const home = team ?? PACKAGE_DIR;
  return {
    packageDir: PACKAGE_DIR,
    siteRoot: resolve(root ?? join(home, "src")),
    dataDir: resolve(data ?? join(home, "data"))
  };
}

/** The folder that holds the site's root, and beside it the workbook's own `kernels/` and `dist/`. */
export const homeOf = ({siteRoot}: Places): string => dirname(siteRoot);

export const isTeamWorkbook = (at: Places): boolean => existsSync(join(homeOf(at), MARKER));

/** Whether a team's finding is a link to one of the package's. */
export function isExample(at: Places, slug: string): boolean {
  const definition = join("findings", `${slug}.ts`);
  return isTeamWorkbook(at) && realpathSync(join(at.siteRoot, definition)) === join(at.packageDir, "src", definition);
}

export function placesAsEnvironment({siteRoot, dataDir}: Places): Record<string, string> {
  return {WORKBOOK_ROOT: siteRoot, WORKBOOK_DATA: dataDir};
}

/** Where a finding's relative paths start: at the top of its workbook, which for an example is the package. */
export const topFor = (at: Places, slug: string): string => (isExample(at, slug) ? at.packageDir : homeOf(at));
