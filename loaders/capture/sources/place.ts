// Kernels are built and run in a copy, so nothing that they do reaches a checkout.

import {buffer} from "node:stream/consumers";
import {pack} from "tar-stream";
import {mustRun} from "../hosts/host.js";
import type {Workbench} from "../hosts/workbench.js";
import {IN_REPO, placeOf} from "./layout.js";
import {contentHash, type Sources} from "./sources.js";

type Copied = Pick<Sources, "files" | "repo">;

/** One transfer, however many files there are. */
function archiveOf({files, repo}: Copied): Promise<Buffer> {
  const archive = pack();
  for (const [path, text] of files) {
    const {bytes = text, executable = false} = repo?.exact.get(path) ?? {};
    archive.entry({name: placeOf(path), mode: executable ? 0o755 : 0o644}, bytes);
  }
  archive.finalize();
  return buffer(archive);
}

/** Puts a copy on the host, once a command, and gives its top. */
export function copySources({host, scratch, once}: Workbench, sources: Copied): Promise<string> {
  const folder = `${scratch}/${contentHash(sources).slice(0, 12)}`;
  return once(folder, async () => {
    await host.put(`${folder}/sources.tar`, await archiveOf(sources));
    // -m, since the host's clock may be behind ours.
    await mustRun(host, "copy the sources", ["sh", "-c", "tar -xmof sources.tar && rm sources.tar"], {cwd: folder});
    return folder;
  });
}

export interface Placed {
  /** Where a command starts: at the top of its repository, or else above `kernels/`. */
  cwd: string;
  /**
   * Absolute paths that must lead PYTHONPATH. With `pip install -e`, every revision would otherwise import the
   * checkout's code, and write to it.
   */
  pythonPath: string[];
}

export async function placeSources(bench: Workbench, sources: Copied): Promise<Placed> {
  const top = await copySources(bench, sources);
  if (!sources.repo) return {cwd: top, pythonPath: []};
  const paths = [...sources.files.keys()];
  const isRoot = (folder: string): boolean =>
    paths.some((path) => path.startsWith(folder)) && !paths.includes(`${folder}__init__.py`);
  const roots = [IN_REPO, ...[`${IN_REPO}src/`, `${IN_REPO}python/`].filter(isRoot)];
  const onHost = (path: string): string => `${top}/${placeOf(path)}`.replace(/\/$/, "");
  return {cwd: onHost(IN_REPO), pythonPath: roots.map((root) => bench.absolute(onHost(root)))};
}

// biome-ignore lint/suspicious/noTemplateCurlyInString: it is the shell's expansion
const LEAD_PYTHON_PATH = 'export PYTHONPATH="$1${PYTHONPATH:+:$PYTHONPATH}"; shift; exec "$@"';

/** The command, with these folders ahead of whatever PYTHONPATH it would have had on the host. */
export const withPythonPath = (folders: string[], command: string[]): string[] =>
  folders.length > 0 ? ["sh", "-c", LEAD_PYTHON_PATH, "sh", folders.join(":"), ...command] : command;
