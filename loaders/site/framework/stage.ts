// Framework has one root, keeps its loader cache inside it, and never reruns a cached loader in a build. So each build
// and preview works in a temporary root of links, to the team's files and the package's, with a cache of its own.

import {existsSync, readdirSync, readFileSync, rmSync, statSync} from "node:fs";
import {mkdir, symlink, writeFile} from "node:fs/promises";
import {tmpdir} from "node:os";
import {dirname, join, posix} from "node:path";
import {pathToFileURL} from "node:url";
import {onExit} from "signal-exit";
import {makeOwnedFolder} from "../../owner.js";
import {EXAMPLE_PAGES, isTeamWorkbook, type Places} from "../../places.js";
import {installedDir} from "./libraries.js";

export interface Stage {
  root: string;
  /** Touching one makes a preview run it again. */
  loaders: Set<string>;
  /** Adds the files that are new since the last call. */
  update(): Promise<void>;
  remove(): void;
}

/** A data loader is named for what it emits: `runs.parquet.ts`. */
const isLoader = (path: string): boolean => /^data\/[^/]+\.\w+\.ts$/.test(path);

/** The package supplies every module, and a team's pages. A finding is the team's only if it links to it. */
function isSupplied(places: Places, path: string): boolean {
  if (/^findings\/[^/]+\.(md|ts)$/.test(path) || EXAMPLE_PAGES.includes(path)) return false;
  return !path.endsWith(".md") || isTeamWorkbook(places);
}

/** Each file of the site, and where it lies. The team's files stand in for the package's. */
function* filesOf(places: Places, folder = "."): Generator<[path: string, source: string]> {
  const layers = (path: string): string[] =>
    [places.siteRoot, ...(isSupplied(places, path) ? [join(places.packageDir, "src")] : [])]
      .map((root) => join(root, path))
      .filter(existsSync);
  for (const name of new Set(layers(folder).flatMap((layer) => (statSync(layer).isFile() ? [] : readdirSync(layer))))) {
    const path = posix.join(folder, name);
    const [source] = layers(path);
    if (!source || name.startsWith(".") || ["runs", "survey", "node_modules"].includes(path)) continue;
    if (statSync(source).isDirectory()) yield* filesOf(places, path);
    else yield [path, source];
  }
}

/** A module at each path of the table of moved paths, as the `exports` of package.json give them. */
function* movedModules({packageDir}: Places): Generator<[path: string, code: string]> {
  const table: Record<string, string> = JSON.parse(readFileSync(join(packageDir, "package.json"), "utf8")).exports;
  const inSite = (path: string): string => path.slice("./src".length);
  for (const [from, to] of Object.entries(table)) {
    if (from.startsWith("./src/")) yield [inSite(from), `export * from "${inSite(to).replace(/ts$/, "js")}";\n`];
  }
}

/** Lets a page load any finding's claims. Framework bundles only the imports that it can read in the source. */
function claimsModule(slugs: string[]): string {
  const entries = slugs.map(
    (slug) => `${JSON.stringify(slug)}: () => import(${JSON.stringify(`/findings/${slug}.js`)})`
  );
  return `const definitions = {${entries.join(", ")}};
export const findings = (slugs = Object.keys(definitions)) =>
  Promise.all(slugs.filter((slug) => Object.hasOwn(definitions, slug)).map(async (slug) => (await definitions[slug]()).default));
export const claimsOf = async (slug) => (await definitions[slug]()).default.claims;
`;
}

/** `pages`, such as `findings/block-h`, leaves the other pages out. */
export async function stageSite(places: Places, pages?: string[]): Promise<Stage> {
  const folder = await makeOwnedFolder(tmpdir(), "workbook-site-");
  const root = join(folder, "site");
  const clear = (): void => rmSync(folder, {recursive: true, force: true, maxRetries: 3});
  const forget = onExit(clear);
  const remove = (): void => {
    forget();
    clear();
  };

  const [staged, loaders] = [new Set<string>(), new Set<string>()];
  const add = async (path: string, make: (file: string) => Promise<void>): Promise<void> => {
    const file = join(root, path);
    if (staged.has(file)) return;
    staged.add(file);
    await mkdir(dirname(file), {recursive: true});
    await make(file);
  };
  const addLoader = (path: string, source: string): Promise<void> => {
    loaders.add(join(root, path));
    return add(path, (file) => writeFile(file, `await import(${JSON.stringify(pathToFileURL(source).href)});\n`));
  };
  let claims = "";
  const update = async (): Promise<void> => {
    const slugs: string[] = [];
    for (const [path, source] of filesOf(places)) {
      if (pages && path.endsWith(".md") && !pages.includes(path.slice(0, -".md".length))) continue;
      // The survey's files are at /survey/, where pages have always found them.
      if (isLoader(path)) await addLoader(path.replace(/^data\/(?=survey\.zip)/, ""), source);
      else await add(path, (file) => symlink(source, file));
      slugs.push(...(/^findings\/([^/]+)\.ts$/.exec(path)?.slice(1) ?? []));
    }
    if (claims === claimsModule(slugs)) return;
    claims = claimsModule(slugs);
    await mkdir(join(root, "survey"), {recursive: true});
    await writeFile(join(root, "survey", "claims.js"), claims);
  };

  try {
    await writeFile(join(folder, "package.json"), '{"type": "module"}\n');
    await symlink(dirname(installedDir("hyparquet") ?? ""), join(folder, "node_modules"), "dir"); // for bare imports
    await update();
    for (const [path, code] of movedModules(places)) {
      if (!staged.has(join(root, path.replace(/js$/, "ts")))) await add(path, (file) => writeFile(file, code));
    }
  } catch (error) {
    remove();
    throw error;
  }
  return {root, loaders, update, remove};
}
