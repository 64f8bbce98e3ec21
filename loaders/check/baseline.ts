// The runs that a commit holds. They are read from git, so deleting one from the working tree hides nothing.

import {posix, resolve} from "node:path";
import type {Finding} from "../../src/core/claims/finding.js";
import {InputError} from "../../src/core/errors.js";
import {namedImports} from "../../src/core/import/sets.js";
import {newestFirst, type Run, type RunFiles, type RunInfo, readRun, readRunInfo} from "../../src/core/runs/run.js";
import {type GitReply, git, namesIn} from "../capture/sources/git.js";
import {runFiles} from "../store/read.js";

export interface Baseline {
  ref: string;
  /** A finding's own runs and the imported runs that it names, newest first. */
  runsOf(finding: Finding): AsyncGenerator<Run>;
}

export async function baselineAt(dataDir: string, ref: string): Promise<Baseline> {
  const ask = async (...args: string[]): Promise<GitReply> => {
    const reply = await git("/", ["-C", resolve(dataDir), ...args]); // so that git itself names a missing folder
    if (reply.ok) return reply;
    throw new InputError(
      `--since ${ref}: git cannot read that commit from ${dataDir} (${reply.stderr}). A shallow clone may lack it.`
    );
  };
  const commit = (await ask("rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`)).stdout.trim();
  const paths = namesIn(await ask("ls-tree", "-r", "-z", "--name-only", commit, "runs/"));
  // A stored run never changes, so the copy on disk serves where there is one.
  const filesOf =
    (id: string): RunFiles =>
    async (file) => {
      const path = posix.join("runs", id, file);
      const stored = await runFiles(dataDir, id)(file);
      return (
        stored ?? (paths.includes(path) ? (await ask("cat-file", "blob", `${commit}:./${path}`)).bytes : undefined)
      );
    };
  const infos: RunInfo[] = [];
  for (const id of paths.flatMap((path) => /^runs\/([^/]+)\/runs\.parquet$/.exec(path)?.[1] ?? []))
    infos.push((await readRunInfo(id, filesOf(id))) as RunInfo);
  return {
    ref,
    async *runsOf({slug, imports}) {
      const own = [...infos.filter(({experiment}) => experiment === slug), ...namedImports(imports, infos)];
      for (const {run_id} of newestFirst(own)) yield (await readRun(run_id, filesOf(run_id), {brief: true})) as Run;
    }
  };
}
