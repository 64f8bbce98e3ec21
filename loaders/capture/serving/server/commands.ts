// The commands of a serving experiment: their placeholders, their environment and where they run.

import {access, constants, stat} from "node:fs/promises";
import {resolve} from "node:path";
import {which} from "zx";
import {InputError} from "../../../../src/core/errors.js";
import type {Serving} from "../../../../src/core/serving/definition.js";
import {freePort} from "../../../ports.js";
import type {Outcome} from "../../hosts/host.js";
import {runHere} from "../../hosts/local-host.js";

/** Where the commands run, and what that place adds to their environment. */
export interface Place {
  cwd: string;
  env: Record<string, string>;
}

/** One start of one variant, as its commands see it. */
export interface Setting extends Place {
  url: string;
  /** What `{name}` stands for. */
  values: Record<string, string | string[]>;
}

const DEFAULT_URL = "http://127.0.0.1:{port}";

export const urlOf = ({url = DEFAULT_URL}: Serving, port: string): string =>
  url.replaceAll("{port}", port).replace(/(\/v1)?\/*$/, "");

const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
export const shellWords = (words: string[]): string => words.map(shellWord).join(" ");

/** A list that stands alone becomes several arguments. Within a longer one, such as a command for ssh, it is quoted for a shell. */
export function fill(command: string[], values: Setting["values"]): string[] {
  const valueFor = (name = ""): string | string[] | undefined =>
    Object.hasOwn(values, name) ? values[name] : undefined;
  return command.flatMap(
    (argument) =>
      valueFor(/^\{(\w+)\}$/.exec(argument)?.[1]) ??
      argument.replaceAll(/(?<!\$)\{(\w+)\}/g, (whole, name) => {
        const value = valueFor(name) ?? whole;
        return Array.isArray(value) ? shellWords(value) : value;
      })
  );
}

export async function settingOf(serving: Serving, variant: string, place: Place, profileDir: string): Promise<Setting> {
  const fixed = serving.url !== undefined && !serving.url.includes("{port}");
  const port = fixed ? new URL(urlOf(serving, "")).port : `${await freePort()}`;
  const url = urlOf(serving, port);
  const values = {port, url, variant, profileDir};
  const {env = {}, args = []} = serving.variants[variant] ?? {};
  const declared = Object.entries(env).map(([name, value]) => [name, fill([value], values).join()]);
  return {
    ...{cwd: place.cwd, url},
    values: {...values, args: fill(args, values), env: declared.map((pair) => pair.join("="))},
    env: {
      ...place.env,
      ...(port && {PORT: port}),
      ...(serving.profile !== false && {SGLANG_TORCH_PROFILER_DIR: profileDir, VLLM_TORCH_PROFILER_DIR: profileDir}),
      ...{WORKBOOK_URL: url, WORKBOOK_VARIANT: variant, WORKBOOK_PROFILE_DIR: profileDir},
      ...Object.fromEntries(declared)
    }
  };
}

/** Runs a command to its end. Where the signal aborts, this throws its reason. */
export function runCommand(
  command: string[],
  {cwd, values, env}: Setting,
  silenceMs: number,
  signal?: AbortSignal
): Promise<Outcome> {
  return runHere(fill(command, values), {cwd, env, silenceMs}, signal).finally(() => signal?.throwIfAborted());
}

/** A misspelt program is named now, and not after the server has taken minutes to start. */
export async function requirePrograms(slug: string, commands: Record<string, string[] | undefined>, cwd: string) {
  for (const [field, [program] = []] of Object.entries(commands)) {
    if (program === undefined || program.includes("{")) continue;
    const refuse = (cause: string): never => {
      throw new InputError(`${slug}: serving.${field} names ${program}, but ${cause}.`);
    };
    const path = resolve(cwd, program);
    if (!program.includes("/")) {
      if (!(await which(program, {nothrow: true})))
        refuse(`no such program is on the PATH. For a file, write ./${program}`);
    } else if (!(await stat(path).catch(() => undefined))?.isFile()) refuse(`there is no file ${path}`);
    else await access(path, constants.X_OK).catch(() => refuse(`it is not executable. Run chmod +x ${path}`));
  }
}
