// Temporary folders are named for the process that made them, so that the next command can tell what a killed one left.

import {createHash, randomBytes} from "node:crypto";
import {readFileSync, readlinkSync} from "node:fs";
import {mkdir, readdir, rm} from "node:fs/promises";
import {hostname} from "node:os";
import {join} from "node:path";

/** Empty where there is no such entry, or no /proc. */
function fromProc(path: string, read: (path: string, encoding: "utf8") => string = readFileSync): string {
  try {
    return read(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

/** A process id means something only within one boot of one machine, and within one container. */
const MACHINE = createHash("sha256")
  .update(hostname() + fromProc("sys/kernel/random/boot_id") + fromProc("self/ns/pid", readlinkSync))
  .digest("hex")
  .slice(0, 8);

/** Ids are used again, so the start time goes with them. See proc_pid_stat(5). */
function statusOf(pid: number): {state?: string; started?: string} {
  const stat = fromProc(`${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(") ") + 2).split(" ");
  return {state: fields[0], started: fields[19]};
}

const OWNED = /^([0-9a-f]{8})-([1-9]\d*)-(\d+)-[0-9a-f]{6}$/;

export const isOwnedName = (name: string): boolean => OWNED.test(name);

/** A new name, which says that this process made it. */
export function ownedName(): string {
  return [MACHINE, process.pid, statusOf(process.pid).started ?? 0, randomBytes(3).toString("hex")].join("-");
}

/** Whether the process that made the name has ended. Undefined where that cannot be told, as on another machine. */
export function ownerIsGone(name: string): boolean | undefined {
  const [, machine, pid, started] = OWNED.exec(name) ?? [];
  if (machine !== MACHINE) return undefined;
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ESRCH") return true;
  }
  const now = statusOf(Number(pid));
  return now.started === undefined ? undefined : now.state === "Z" || now.started !== started;
}

/** Like mkdtemp, but it first removes the folders with this prefix that killed commands left in `parent`. */
export async function makeOwnedFolder(parent: string, prefix: string): Promise<string> {
  for (const name of await readdir(parent).catch(() => [])) {
    if (name.startsWith(prefix) && ownerIsGone(name.slice(prefix.length)))
      await rm(join(parent, name), {recursive: true, force: true}).catch(() => {}); // it may be another user's
  }
  const folder = join(parent, prefix + ownedName());
  await mkdir(folder, {mode: 0o700});
  return folder;
}
