// A finding's sources as they were at another commit. The harnesses stay today's, so that both are timed alike.

import {existsSync} from "node:fs";
import {join} from "node:path";
import {InputError} from "../../../src/core/errors.js";
import {homeOf, type Places} from "../../places.js";
import {isInRepo} from "./layout.js";
import {ownRepository, type Repository, requireCommit} from "./repository.js";
import {contentHash, gather, readKernel, type Sources, withRepoFiles} from "./sources.js";
import {commitTree, type Tree} from "./tree.js";

/** Its `hash` tells it from other revisions of the same finding. */
export interface Revision extends Sources {
  commit: string;
}

const isHarness = (path: string): boolean => /^(harness\/|python\/|examples\/torch_harness\.py$)/.test(path);

/** Whose commits a finding's refs name. */
export const repositoryOf = async (places: Places, {repo}: Sources): Promise<Repository> =>
  repo?.repository ?? ownRepository(places);

/** A source that has been added since is left out. One that comes with the package is today's. */
async function ownKernelsIn(places: Places, current: Sources, tree: Tree): Promise<Omit<Sources, "hash"> | undefined> {
  let found = false;
  const files = await gather([...current.units, ...current.files.keys()], async (path) => {
    if (isHarness(path)) return readKernel(places, path);
    const then = (await tree.read([`kernels/${path}`])).get(`kernels/${path}`);
    found ||= then !== undefined;
    if (then) return then.bytes.toString();
    return existsSync(join(homeOf(places), "kernels", path)) ? undefined : readKernel(places, path);
  });
  return found ? {units: current.units.filter((unit) => files.has(unit)), files} : undefined;
}

async function sourcesIn(places: Places, current: Sources, tree: Tree): Promise<Omit<Sources, "hash"> | undefined> {
  if (!current.repo) return ownKernelsIn(places, current, tree);
  const ours = (paths: Iterable<string>): string[] => [...paths].filter((path) => !isInRepo(path));
  const own = {units: ours(current.units), named: ours(current.files.keys())};
  const sources = await withRepoFiles(places, own, {...current.repo, tree});
  return sources.repo?.exact.size ? sources : undefined;
}

/** `asked` says who named the ref. */
export async function readRevision(
  places: Places,
  current: Sources,
  ref: string,
  asked = "--against"
): Promise<Revision> {
  const repository = await repositoryOf(places, current);
  const commit = await requireCommit(repository, ref, asked);
  const sources = await sourcesIn(places, current, await commitTree(repository, commit));
  if (!sources) throw new InputError(`${asked} ${ref}: that commit has none of this finding's kernels.`);
  return {...sources, commit, provenance: {commit, diff: []}, hash: contentHash(sources)};
}
