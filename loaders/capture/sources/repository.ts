// Where a finding's sources are read from. A user's checkout is only ever read; a URL is fetched into our cache.

import {createHash} from "node:crypto";
import {realpathSync, statSync} from "node:fs";
import {mkdir} from "node:fs/promises";
import {homedir} from "node:os";
import {basename, join, resolve} from "node:path";
import type {Finding} from "../../../src/core/claims/finding.js";
import {InputError} from "../../../src/core/errors.js";
import {takeLock} from "../../lock.js";
import {homeOf, type Places, topFor} from "../../places.js";
import {cacheDir} from "../hosts/local-host.js";
import {git, mustGit} from "./git.js";

export interface Repository {
  /** What messages call it. It holds no credentials. */
  name: string;
  folder: string;
  /** A `plain` folder is under no version control. */
  kind: "checkout" | "bare" | "plain";
  /** The folder's path in its commits, with a slash at the end; empty at the top. */
  prefix: string;
}

/** This machine cannot read a finding's repository, ref or file. Its stored runs can still be shown and judged. */
export class RepoUnavailable extends InputError {}

/** As git tells them from paths: `scheme://…`, or scp's `host:path`. */
export const isUrl = (url: string): boolean => /^[^/]+:/.test(url);

/** The `user:password@` of a URL, or nothing. A password may hold any character. */
export const credentialsIn = (url: string): string => /^(?!file:)[a-z][\w+.-]*:\/\/(.*@)/is.exec(url)?.[1] ?? "";

const REFSPECS = [
  "+HEAD*:refs/default*", // a pattern, since a plain name must exist
  "+refs/heads/*:refs/heads/*",
  "+refs/heads/*:refs/remotes/origin/*",
  "+refs/tags/*:refs/tags/*"
];

/** Our copy never learns the URL, so it cannot keep a password. Nor is one handed to a credential helper. */
async function mirrorOf(slug: string, url: string): Promise<Repository> {
  const credentials = credentialsIn(url);
  const name = url.replace(credentials, "");
  const folder = join(cacheDir(), "repos", createHash("sha256").update(name).digest("hex").slice(0, 16));
  await mkdir(folder, {recursive: true});
  const lock = await takeLock(`${folder}.lock`, {onWait() {}});
  try {
    await mustGit(folder, ["init", "--quiet", "--bare"]);
    await mustGit(folder, ["symbolic-ref", "HEAD", "refs/default"]);
    const helper = credentials.includes(":") ? ["-c", "credential.helper="] : [];
    const fetch = ["fetch", "--quiet", "--prune", "--no-write-fetch-head", "--", url, ...REFSPECS];
    const {ok, stderr} = await git(folder, [...helper, ...fetch]);
    if (ok) return {name, folder, kind: "bare", prefix: ""};
    const cause = stderr.replaceAll(credentials, "").split("\n", 1)[0];
    throw new RepoUnavailable(`${name}: ${slug} names this repository, but git cannot fetch it (${cause}).`);
  } finally {
    await lock.release();
  }
}

async function repositoryIn(folder: string, name: string): Promise<Repository> {
  const {ok, stdout, stderr} = await git(folder, ["rev-parse", "--is-inside-work-tree", "--show-prefix"]);
  if (!ok && !/not a git repository|not installed/.test(stderr))
    throw new RepoUnavailable(`${name}: git cannot read this repository (${stderr}).`);
  const [inside, prefix = ""] = stdout.split("\n");
  // An installed package lies in its user's checkout, and is no part of it.
  const ignored = prefix !== "" && (await git(folder, ["--no-literal-pathspecs", "check-ignore", "--quiet", "."])).ok;
  return {name, folder, prefix, kind: !ok || ignored ? "plain" : inside === "true" ? "checkout" : "bare"};
}

/** The one that holds the workbook's own `kernels/`. */
export const ownRepository = (places: Places): Promise<Repository> =>
  repositoryIn(homeOf(places), "the checkout that holds the kernels");

/** The one that `experiment.repo` names, up to date. */
export async function openRepository(places: Places, {slug}: Pick<Finding, "slug">, url: string): Promise<Repository> {
  if (isUrl(url)) return mirrorOf(slug, url);
  const folder = resolve(topFor(places, slug), url.replace(/^~(?=\/|$)/, homedir()));
  if (!statSync(folder, {throwIfNoEntry: false})?.isDirectory())
    throw new RepoUnavailable(`${url}: ${slug} names this repository, but there is no folder ${folder}.`);
  return repositoryIn(folder, url);
}

/**
 * What a run calls it: the last word of its address, since the rest may name a host or a user. Null for the one that
 * holds the workbook or the package, and for a folder under no version control.
 */
export function publicName(places: Places, {name, folder, kind, prefix}: Repository): string | null {
  const lastWord = (path: string): string | null => basename(path.replace(/\/?\.git\/*$/, "")) || null;
  if (isUrl(name)) return lastWord(name.replace(/^[^:]+:(\/\/[^/]*)?|[?#].*/g, ""));
  const top = resolve(realpathSync(folder), prefix.replaceAll(/[^/]+/g, ".."));
  const isOurs = [homeOf(places), places.packageDir].some((own) => `${realpathSync(own)}/`.startsWith(`${top}/`));
  return kind === "plain" || isOurs || top === homedir() ? null : lastWord(top);
}

/** The commit's full id; undefined if the ref names none. */
export async function commitOf({folder, kind}: Repository, ref: string): Promise<string | undefined> {
  if (kind === "plain") return undefined;
  const {ok, stdout} = await git(folder, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]);
  return ok ? stdout.trim() : undefined;
}

/** `asked` says who named the ref, such as `--against`. */
export async function requireCommit(repository: Repository, ref: string, asked: string): Promise<string> {
  const commit = await commitOf(repository, ref);
  if (commit) return commit;
  const why = repository.kind === "plain" ? ", which is not under git" : "";
  throw new RepoUnavailable(`${asked} ${ref}: that is no commit in ${repository.name}${why}.`);
}
