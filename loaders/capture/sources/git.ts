// Git always runs on this machine, whichever host compiles the sources.

import {execFile} from "node:child_process";
import {FailureError} from "../../../src/core/errors.js";
import {homeOf, type Places} from "../../places.js";

export interface GitReply {
  ok: boolean;
  bytes: Buffer;
  stdout: string;
  stderr: string;
}

/** A hook that starts the workbook exports these, and they would point git at the hook's repository. */
const UNSET = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];
/** Left to itself, even a git that only reads refreshes the index, and may start a file monitor. */
const READ_ONLY = ["--no-optional-locks", "-c", "core.fsmonitor=false"];

/** A failing command does not throw. */
export function git(cwd: string, args: string[], input = ""): Promise<GitReply> {
  const unset = Object.fromEntries(UNSET.map((name) => [name, undefined]));
  const env = {...process.env, ...unset, GIT_TERMINAL_PROMPT: "0", LC_ALL: "C"};
  return new Promise((resolve) => {
    const options = {cwd, env, encoding: "buffer", maxBuffer: Infinity} as const;
    const child = execFile("git", [...READ_ONLY, "--literal-pathspecs", ...args], options, (error, bytes, said) =>
      resolve({
        ok: !error,
        bytes,
        get stdout() {
          return bytes.toString();
        },
        stderr: error?.code === "ENOENT" ? "git is not installed." : said.toString().trim()
      })
    );
    child.stdin?.on("error", () => {}).end(input); // a git that stops reading says why
  });
}

/** For a command that has no reason to fail. */
export async function mustGit(cwd: string, args: string[], input?: string): Promise<GitReply> {
  const reply = await git(cwd, args, input);
  if (!reply.ok) throw new FailureError(`git ${args[0]} failed in ${cwd}: ${reply.stderr}`);
  return reply;
}

/** The names that a command prints under `-z`. */
export const namesIn = ({stdout}: GitReply): string[] => stdout.split("\0").filter(Boolean);

/** Runs git where the workbook's own kernels are. It is kept for scripts. */
export const runGit = (places: Places, args: string[]): Promise<GitReply> => git(homeOf(places), args);
