// A host at the far end of ssh or srun. It needs a POSIX shell there, and nothing of ours.

import type {ChildProcessWithoutNullStreams} from "node:child_process";
import {randomBytes} from "node:crypto";
import {createInterface} from "node:readline";
import pLimit from "p-limit";
import {FailureError} from "../../../src/core/errors.js";
import {CutShort, DEFAULT_SILENCE_MS, Interrupted, type OpenHost, type Outcome, type RunOptions} from "./host.js";
import {framed, getScript, MISSING, putScript, runScript} from "./remote-script.js";

export interface Connection {
  /** What messages call the far end. */
  name: string;
  /** Starts a shell there, which reads a script of one line from its standard input. */
  open(): ChildProcessWithoutNullStreams;
  /** What was said when the connection ended; undefined while it stands. */
  ended(): string | undefined;
  close(): void;
}

/** sshd allows ten sessions on a connection, which the user may share. With the one that holds it open, we take six. */
const SESSIONS = 5;
/** How long a command that we ended may take to go, before we stop waiting for a host that may be gone. */
const GRACE_MS = 3000;
/** A shell reports a signal as 128 plus its number. These are Linux's. */
const SIGNALS: Record<number, string> = {132: "SIGILL", 134: "SIGABRT", 135: "SIGBUS", 137: "SIGKILL", 139: "SIGSEGV"};

interface Exchange extends Pick<RunOptions, "onLine" | "silenceMs" | "signal"> {
  script: string;
  /** Without it, standard input stays open until the script is to be ended. */
  input?: string | Uint8Array;
}

interface Reply {
  /** Undefined where the script did not reach its end. */
  status?: number;
  stdout: Buffer;
  stderr: string;
  hung: boolean;
  /** By `onLine`. */
  thrown?: unknown;
}

async function exchange(connection: Connection, request: Exchange, signal?: AbortSignal): Promise<Reply> {
  const {script, input, onLine, silenceMs = DEFAULT_SILENCE_MS} = request;
  const mark = `workbook-${randomBytes(8).toString("hex")}`;
  const shell = connection.open();
  shell.stdin.on("error", () => {}); // the missing status tells of it
  shell.stdin.write(framed(script, mark));
  if (input !== undefined) shell.stdin.end(input);

  let [started, finished, hung] = [false, false, false];
  let thrown: unknown;
  let unended: unknown;
  let grace: NodeJS.Timeout | undefined;
  const end = (): void => {
    shell.stdin.destroy();
    grace ??= setTimeout(() => {
      shell.kill("SIGKILL");
      for (const stream of [shell.stdout, shell.stderr]) stream.destroy(); // the shared connection holds them too
    }, GRACE_MS);
  };
  const watchdog = setTimeout(() => {
    hung = true;
    end();
  }, silenceMs);
  for (const each of [signal, request.signal]) each?.addEventListener("abort", end);
  if (request.signal?.aborted) end();
  const [out, err]: [Buffer[], Buffer[]] = [[], []];
  shell.stderr.on("data", (chunk) => err.push(chunk));
  shell.stdout.on("data", (chunk) => {
    out.push(chunk);
    if (!hung) watchdog.refresh();
  });
  shell.stdout.on("end", () => {
    finished = true;
  });
  createInterface({input: shell.stdout}).on("line", (line) => {
    try {
      if (started) onLine?.(line);
      started ||= line.endsWith(mark);
    } catch (error) {
      if (finished) unended = error;
      else thrown ??= error;
      end();
    }
  });
  const code = await new Promise((resolve) => shell.on("close", resolve).on("error", resolve));
  for (const timer of [watchdog, grace]) clearTimeout(timer);
  for (const each of [signal, request.signal]) each?.removeEventListener("abort", end);

  const afterMark = (chunks: Buffer[]): Buffer => {
    const all = Buffer.concat(chunks);
    const at = all.indexOf(`${mark}\n`);
    return at < 0 ? all : all.subarray(at + mark.length + 1);
  };
  const [stderr = "", closing] = afterMark(err).toString().split(`${mark} `);
  const status = code === 0 && closing ? Number.parseInt(closing, 10) : undefined;
  // A last line that a crash or a lost connection cut off says less than they do.
  return {status, stdout: afterMark(out), stderr, hung, thrown: thrown ?? (status === 0 ? unended : undefined)};
}

/** Closing the host closes the connection. */
export async function hostAt(connection: Connection, signal?: AbortSignal): Promise<OpenHost> {
  const destination = connection.name;
  const limit = pLimit(SESSIONS);
  // Once lost, always lost: a caller that goes on without some part must not finish a run with that part missing.
  let lost: FailureError | undefined;
  const lose = (said: string): FailureError => {
    lost ??= new CutShort(`Lost the connection to ${destination}.\n${said}`.trim());
    return lost;
  };
  const ask = (request: Exchange): Promise<Reply> =>
    limit(async () => {
      if (signal?.aborted) throw new Interrupted();
      if (lost || connection.ended() !== undefined) throw lose(connection.ended() ?? "");
      const reply = await exchange(connection, request, signal);
      if (signal?.aborted) throw new Interrupted();
      if (reply.thrown) throw reply.thrown;
      const endedByUs = reply.hung || request.signal?.aborted;
      if (reply.status === undefined && !endedByUs) throw lose(connection.ended() || reply.stderr);
      return reply;
    });
  const failure = (doing: string, {stderr, hung}: Reply): FailureError =>
    new FailureError(`Could not ${doing} on ${destination}: ${hung ? "it hung." : stderr.trim()}`);

  const host: OpenHost = {
    async put(path, input) {
      const reply = await ask({script: putScript(path), input});
      if (reply.status !== 0) throw failure(`write ${path}`, reply);
    },
    async run(command, options = {}): Promise<Outcome> {
      const {status = 137, stdout, stderr, hung} = await ask({...options, script: runScript(command, options)});
      const ending = SIGNALS[status] ?? null;
      return {ok: status === 0, status: ending ? null : status, signal: ending, hung, stdout: `${stdout}`, stderr};
    },
    async get(path) {
      const reply = await ask({script: getScript(path), input: ""});
      if (reply.status === MISSING) return undefined;
      if (reply.status !== 0) throw failure(`read ${path}`, reply);
      return reply.stdout;
    },
    close: connection.close
  };
  try {
    const reply = await ask({script: "true", input: ""});
    if (reply.status !== 0) throw failure("make the folder for compiled kernels", reply);
  } catch (error) {
    connection.close();
    throw error;
  }
  return host;
}
