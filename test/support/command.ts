import {spawn} from "node:child_process";
import {readFileSync} from "node:fs";
import {join} from "node:path";
import {PACKAGE_DIR} from "./folders.js";

/** Starts `workbook` under plain node. `options` are spawn's. `done` gives its status and what it printed. */
export function startWorkbook(args, env = {}, options = {}) {
  const child = spawn(process.execPath, [join(PACKAGE_DIR, "loaders/cli/workbook.js"), ...args], {
    env: {...process.env, ...env},
    ...options
  });
  const output = {stdout: "", stderr: ""};
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  const done = new Promise((resolve) => child.on("close", (status) => resolve({status, ...output})));
  return {child, output, done};
}

export const workbook = (args, env) => startWorkbook(args, env).done;

/** A zombie has ended, whether or not anything has reaped it. */
export function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

export function silentLog() {
  const lines = [];
  return {lines, say: (line) => lines.push(line), warn: (line) => lines.push(`warning: ${line}`), progress() {}};
}
