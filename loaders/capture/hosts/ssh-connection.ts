// One connection by the system's ssh, which reads the user's config and asks for any password once.

import {spawn} from "node:child_process";
import {rmSync} from "node:fs";
import {FailureError, InputError} from "../../../src/core/errors.js";
import {makeOwnedFolder} from "../../owner.js";
import {Interrupted} from "./host.js";
import {runHere} from "./local-host.js";
import type {Connection} from "./remote-host.js";
import {READ_SCRIPT} from "./remote-script.js";

export type {Connection};

/** The config stands, except where it would put a terminal, a command or a tunnel in the way of ours. */
const PLAIN = ["RequestTTY=no", "RemoteCommand=none", "ClearAllForwardings=yes", "ControlPersist=no"];
const READY = "workbook-connected";

const options = (...settings: string[]): string[] => [...PLAIN, ...settings].flatMap((setting) => ["-o", setting]);

/** ssh puts the name into the config's ProxyCommand and `Match exec` lines unquoted, so `--` alone would not do. */
function checkDestination(destination: string): void {
  if (/^[\w.:@/+-]+$/.test(destination) && !/(^|[@/])-/.test(destination)) return;
  throw new InputError(
    `--host ${JSON.stringify(destination)}: that is no host name. Give HOST, USER@HOST or ssh://USER@HOST:PORT, or a name from your ssh config.`
  );
}

/** It joins a shared connection that the user has open, unless it is to stand `apart`. */
export async function connect(destination: string, signal?: AbortSignal, apart = false): Promise<Connection> {
  checkDestination(destination);
  // A socket's path may have about 100 bytes, and ssh expands % and $ in it, so TMPDIR will not do.
  const folder = await makeOwnedFolder("/tmp", "workbook-ssh-");
  // A shared connection that the user already has open may have cost them a second factor.
  const theirs = !apart && (await runHere(["ssh", "-O", "check", "--", destination], {})).ok;
  const socket = theirs ? [] : ["-S", `${folder}/socket`];
  // It lasts until its standard input closes, so it cannot outlive this process.
  const master = spawn("ssh", [
    ...options(`ControlMaster=${theirs ? "no" : "yes"}`, "ServerAliveInterval=15"),
    ...[...socket, "--", destination, `exec sh -c 'echo ${READY}; read -r _'`]
  ]);
  let [printed, said, over] = ["", "", false];
  master.stderr.setEncoding("utf8").on("data", (text) => {
    said += text;
  });
  master.on("exit", () => {
    over = true;
  });
  const close = (): void => {
    master.kill();
    for (const stream of [master.stdin, master.stdout, master.stderr]) stream.destroy();
    rmSync(folder, {recursive: true, force: true});
  };
  await new Promise<void>((resolve, reject) => {
    const fail = (cause: string): void => reject(new FailureError(`Could not connect to ${destination}: ${cause}`));
    master.stdout.on("data", (text) => {
      printed += text;
      if (printed.includes(READY)) resolve();
    });
    master.on("error", (error: NodeJS.ErrnoException) =>
      fail(error.code === "ENOENT" ? "ssh is not installed." : error.message)
    );
    master.on("close", () => fail(said.trim() || printed.trim() || "ssh ended without a word."));
    if (signal?.aborted) reject(new Interrupted());
    signal?.addEventListener("abort", () => reject(new Interrupted()));
  }).catch((error) => {
    close();
    throw error;
  });
  said = "";
  const session = [...options("ControlMaster=no", "BatchMode=yes", "ConnectTimeout=15"), ...socket, "--", destination];
  return {
    name: destination,
    open: () => spawn("ssh", [...session, READ_SCRIPT], {detached: true}),
    ended: () => (over ? said.trim() : undefined),
    close
  };
}
