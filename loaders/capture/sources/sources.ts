// A finding's kernel sources, read once, so that its hash, its binary and its excerpts are all of the same text.

import {isUtf8} from "node:buffer";
import {createHash} from "node:crypto";
import {readdir, readFile} from "node:fs/promises";
import {join, posix} from "node:path";
import type {CapturedFinding, Experiment} from "../../../src/core/claims/finding.js";
import {InputError} from "../../../src/core/errors.js";
import {homeOf, type Places} from "../../places.js";
import {unlessMissing} from "../../store/read.js";
import type {Evidence} from "../../store/write.js";
import {COMPILE_FLAGS, kindOf, METHOD} from "../method.js";
import {packageFor} from "../program/package.js";
import {IN_REPO, includesOf, isInRepo, nameOf, type SourceFiles} from "./layout.js";
import type {Provenance} from "./provenance.js";
import {openRepository, type Repository, RepoUnavailable, requireCommit} from "./repository.js";
import {commitTree, matcherOf, type Tree, type TreeFile, workingTree} from "./tree.js";

export {closureOf, includesOf, type SourceFiles} from "./layout.js";

export interface Sources {
  /** What is compiled and linked: the harness, then the finding's own. */
  units: string[];
  /** The units and every header that they reach. */
  files: SourceFiles;
  /** Changes with the sources, the flags, the method, the gate and the sweep; not with the claims. */
  hash: string;
  /** For sources in another repository. Its files are copied exactly, since any of them may be a program or data. */
  repo?: {repository: Repository; globs: string[]; exact: Map<string, TreeFile>};
  /** Without it, they are as they lie on disk now. */
  provenance?: Provenance;
}

export function sha256(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex");
}

/** Of the files and their modes alone. */
export function contentHash({files, repo}: Pick<Sources, "files" | "repo">): string {
  return sha256([[...files], [...(repo?.exact.values() ?? [])].map(({executable}) => executable)]);
}

/** The named files, and every header that they reach. An include that is not found is the toolkit's, or nvcc will say so. */
export async function gather(named: string[], read: (path: string) => Promise<string | undefined>) {
  const files: SourceFiles = new Map();
  const wanted = new Set(named);
  for (const path of wanted) {
    const text = await read(path);
    if (text === undefined) continue;
    files.set(path, text.replaceAll("\r\n", "\n")); // a checkout's line endings must not make a run stale
    for (const header of includesOf(path, text)) wanted.add(header);
  }
  return files;
}

/** A workbook's own file comes before the package's, so its kernels can include the harness, or replace an example. */
export async function readKernel(places: Places, path: string): Promise<string | undefined> {
  const from = (folder: string): Promise<string | undefined> =>
    unlessMissing(join(folder, "kernels", path), (file) => readFile(file, "utf8"));
  return (await from(homeOf(places))) ?? from(places.packageDir);
}

const isUnit = (path: string): boolean => /\.(cu|cpp|cc|cxx)$/.test(path);

const textOf = ({bytes}: TreeFile): string => (isUtf8(bytes) ? bytes.toString() : `${bytes.toString("latin1")}\0`); // or two files could read alike

/** The workbook's `own` files, with what the globs match in a tree of another repository. */
export async function withRepoFiles(
  places: Places,
  own: Pick<Sources, "units"> & {named: string[]},
  {repository, globs, tree}: {repository: Repository; globs: string[]; tree: Tree}
): Promise<Omit<Sources, "hash">> {
  const byName = globs.map((glob) => posix.normalize(glob)).filter((path) => !/^(\/|\.\.\/)/.test(path));
  const matched = await tree.read([...new Set([...tree.paths.filter(matcherOf(globs)), ...byName])].sort());
  const exact = new Map([...matched].map(([path, file]) => [IN_REPO + path, file]));
  const theirs = [...exact.keys()];
  const files = await gather([...own.named, ...theirs], async (path) => {
    if (!isInRepo(path)) return readKernel(places, path);
    const file = exact.get(path) ?? (await tree.read([nameOf(path)])).get(nameOf(path));
    if (file) exact.set(path, file);
    return file && textOf(file);
  });
  return {units: [...own.units, ...theirs.filter(isUnit)], files, repo: {repository, globs, exact}};
}

async function readFromRepo(
  places: Places,
  finding: CapturedFinding,
  own: Pick<Sources, "units"> & {named: string[]}
): Promise<Omit<Sources, "hash">> {
  const {slug, experiment} = finding;
  const {url, ref} = experiment.repo as NonNullable<Experiment["repo"]>;
  const repository = await openRepository(places, finding, url);
  const pinned = ref ?? (repository.kind === "bare" ? "HEAD" : undefined);
  const commit = pinned && (await requireCommit(repository, pinned, `${slug} names the ref`));
  const tree = await (commit ? commitTree(repository, commit) : workingTree(repository));
  const globs = experiment.sources.length > 0 ? experiment.sources : ["**"];
  const sources = await withRepoFiles(places, own, {repository, globs, tree});
  const found = [...sources.files.keys()].filter(isInRepo).map(nameOf);
  const idle = globs.find((glob) => !glob.startsWith("!") && !found.some(matcherOf([glob])));
  if (idle !== undefined)
    throw new RepoUnavailable(
      `${idle}: ${slug} names it, but there is no such file in ${repository.name}${ref ? ` at ${ref}` : ""}.`
    );
  return {...sources, ...(commit && {provenance: {commit, diff: []}})};
}

async function harnessUnits({packageDir}: Places): Promise<string[]> {
  const files = await readdir(join(packageDir, "kernels/harness"));
  return files
    .filter(isUnit)
    .sort()
    .map((file) => `harness/${file}`);
}

export async function readSources(places: Places, finding: CapturedFinding): Promise<Sources> {
  const {slug, experiment} = finding;
  const harness = kindOf(experiment) === "cuda" ? await harnessUnits(places) : [];
  const units = [...harness, ...(experiment.repo ? [] : experiment.sources)];
  const scripts = [experiment.generated?.script ?? [], experiment.libraries?.scripts ?? []].flat();
  const named = [...units, ...scripts];
  const sources = experiment.repo
    ? await readFromRepo(places, finding, {units, named})
    : {units, files: await gather(named, (path) => readKernel(places, path))};
  const missing = named.find((path) => !sources.files.has(path));
  if (missing !== undefined) throw new InputError(`${nameOf(missing)}: ${slug} names it, but there is no such file.`);
  const hashed = [...sources.files, ...(await packageFor(sources.files))];
  // The same text is as fresh wherever its repository lies.
  return {...sources, hash: sha256([hashed, COMPILE_FLAGS, METHOD, {...experiment, repo: undefined}])};
}

/** The regions between `// [excerpt: NAME]` and `// [end]` that the experiment names. */
export function excerptsOf({excerpts}: Experiment, files: SourceFiles): Evidence["sources"] {
  return excerpts.map((name) => {
    for (const [path, text] of files) {
      const lines = text.split("\n");
      const comment = path.endsWith(".py") ? "#" : "//";
      const start = lines.findIndex((line) => line.trim() === `${comment} [excerpt: ${name}]`) + 1;
      if (start === 0) continue;
      const end = lines.findIndex((line, i) => i >= start && line.trim() === `${comment} [end]`);
      if (end < 0) throw new InputError(`${nameOf(path)}: the excerpt ${name} has no ${comment} [end].`);
      return {name, file: nameOf(path), line: start + 1, text: lines.slice(start, end).join("\n")};
    }
    throw new InputError(`No kernel source of this finding holds // [excerpt: ${name}].`);
  });
}
