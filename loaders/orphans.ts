// After kill -9, a harness would keep the GPU and a compiler the cores. So one shell waits for its standard input to
// close, which it does however this process ends, and then ends the children that it was last told of.

import {spawn} from "node:child_process";
import type {Writable} from "node:stream";

const WATCH = 'while read -r line; do ids=$line; done; [ -z "$ids" ] || kill -s KILL -- $ids';

const children = new Set<number>();
let watcher: Writable | undefined;

function startWatcher(): Writable {
  // In a process group of its own, it outlasts a signal to ours.
  const shell = spawn("/bin/sh", ["-c", WATCH], {cwd: "/", detached: true, stdio: ["pipe", "ignore", "ignore"]});
  for (const source of [shell, shell.stdin]) source.on("error", () => {}); // the work can go on without it
  shell.unref();
  return shell.stdin;
}

/** Ends a child if this process ends before `finished` settles. A negative id names the child's process group. */
export function endWithUs(id: number | undefined, finished: PromiseLike<unknown>): void {
  if (!id) return;
  const tell = (): void => {
    watcher ??= startWatcher();
    watcher.write(`${[...children].join(" ")}\n`);
  };
  const forget = (): void => {
    children.delete(id);
    tell();
  };
  children.add(id);
  tell();
  finished.then(forget, forget);
}
