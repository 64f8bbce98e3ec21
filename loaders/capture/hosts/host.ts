import {FailureError} from "../../../src/core/errors.js";

export const DEFAULT_SILENCE_MS = 600_000;

/** The Python to run on the host. */
export const hostPython = (): string => process.env.WORKBOOK_PYTHON || "python3";

export interface RunOptions {
  /** Relative to the host's folder. */
  cwd?: string;
  env?: Record<string, string>;
  /** Ends the command once it has printed nothing for this long. */
  silenceMs?: number;
  /** Each line of standard output, as it comes. If it throws, the command is ended and `run` throws. */
  onLine?: (line: string) => void;
  /** Ends this command alone. `run` then gives its outcome. */
  signal?: AbortSignal;
}

export interface Outcome {
  ok: boolean;
  /** Null if a signal ended it. */
  status: number | null;
  signal: string | null;
  hung: boolean;
  stdout: string;
  stderr: string;
}

/**
 * The only way that a capture reaches a compiler or a GPU. Paths are relative to a folder that the host keeps between
 * captures, which is also where commands start.
 */
export interface Host {
  put(path: string, content: string | Uint8Array): Promise<void>;
  /** The arguments reach the program as they are; no shell reads them. A failing command does not throw. */
  run(command: string[], options?: RunOptions): Promise<Outcome>;
  get(path: string): Promise<Uint8Array | undefined>;
}

/** A host that is held until it is closed. */
export interface OpenHost extends Host {
  close(): void;
  /** Whether its cores are its own, as in a scheduler's allocation. */
  allotted?: boolean;
}

/** A failure that says nothing of the kernels, so nothing goes on without the part that met it. */
export class HostFailure extends FailureError {}

/** Whether one piece of work failed, such as a compile, so that the rest can go on without it. */
export const isOwnFailure = (error: unknown): error is FailureError =>
  error instanceof FailureError && !(error instanceof HostFailure);

/** The work was ended from outside. The first line of its message is a whole sentence. */
export class CutShort extends HostFailure {}

export class Interrupted extends CutShort {
  constructor() {
    super("Interrupted.");
  }
}

export const notInstalled = ({status}: Outcome): boolean => status === 127;

/** How a command went wrong, with the end of what it said. */
export function describeFailure({status, signal, hung, stdout, stderr}: Outcome): string {
  const how = hung
    ? "it hung, and was ended"
    : signal
      ? `it crashed with ${signal}`
      : `it exited with status ${status}`;
  const said = (stderr.trim() || stdout.replaceAll(/^\{.*\n?/gm, "").trim()).split("\n").slice(-30).join("\n");
  return said ? `${how}:\n${said}` : `${how}.`;
}

/** Runs a command that has to succeed. `doing` finishes the sentence "Could not …". */
export async function mustRun(host: Host, doing: string, command: string[], options?: RunOptions): Promise<Outcome> {
  const outcome = await host.run(command, options);
  if (!outcome.ok) throw new FailureError(`Could not ${doing}: ${describeFailure(outcome)}`);
  return outcome;
}
