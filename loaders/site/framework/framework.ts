// Framework's command, on a staged site.

import {spawn} from "node:child_process";
import {once} from "node:events";
import {dirname, join} from "node:path";
import {createInterface} from "node:readline";
import type {Readable} from "node:stream";
import {onExit} from "signal-exit";
import {type ExpectedError, FailureError, InputError} from "../../../src/core/errors.js";
import type {Log} from "../../log.js";
import {endWithUs} from "../../orphans.js";
import {type Places, placesAsEnvironment} from "../../places.js";
import {MARK, type Message} from "../loader.js";
import {installedDir} from "./libraries.js";

/** So that no tsx is needed on the PATH. */
export const NODE_WITH_TYPESCRIPT = [process.execPath, "--import", new URL("../../register.js", import.meta.url).href];

export const FRAMEWORK = join(installedDir("@observablehq/framework") ?? "", "dist", "bin", "observable.js");

/** Stack frames, appeals for bug reports, and warnings of a new output folder and of anchors that a script draws. */
const NOISE =
  /^\s*$|^\s+at |Tip: |--debug|bug report|this is a bug|^↳ https:|^Node\.js v|^Warning: (the output root|\d+ broken link)/;

/** Hears what Framework and the loaders have to say. */
export interface Listener extends Log {
  /** A line of Framework's, or of a team's own loader. */
  complain(line: string): void;
  /** Why one of the workbook's loaders gave no output. */
  fail(error: ExpectedError): void;
  captured?(runId: string): void;
}

export interface Running {
  stdout: Readable;
  /** Whether it succeeded. It settles once the loaders have ended too. */
  ended: Promise<boolean>;
  stop(): void;
}

function pass(message: Message, listener: Listener): void {
  if (message[0] === "progress") listener.progress(message[1], message[2], message[3]);
  else if (message[0] === "failed") listener.fail(new FailureError(message[1]));
  else if (message[0] === "refused") listener.fail(new InputError(message[1]));
  else listener[message[0]]?.(message[1]);
}

export function runFramework(
  args: string[],
  {places, root, environment}: {places: Places; root: string; environment: NodeJS.ProcessEnv},
  listener: Listener
): Running {
  const [node = "", ...flags] = NODE_WITH_TYPESCRIPT;
  const config = join(places.packageDir, "observablehq.config.ts");
  const child = spawn(node, [...flags, FRAMEWORK, ...args, "--config", config], {
    cwd: dirname(root),
    env: {
      ...{...process.env, ...placesAsEnvironment(places), ...environment},
      ...{WORKBOOK_STAGE: root, OBSERVABLE_TELEMETRY_DISABLE: "true", NO_COLOR: "1"}
    },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true // a process group of its own, so that one signal reaches the loaders too
  });
  createInterface(child.stderr).on("line", (line) => {
    if (line.startsWith(MARK)) pass(JSON.parse(line.slice(MARK.length)), listener);
    else if (!NOISE.test(line)) listener.complain(line.replaceAll(root, places.siteRoot).replace(/^Unexpected e/, "E"));
  });
  child.stdout.resume();

  const group = -(child.pid as number);
  let stopped = false;
  const stop = (): void => {
    if (stopped) return;
    stopped = true;
    try {
      process.kill(group);
    } catch {} // it has just ended
  };
  const forget = onExit(stop);
  const ended = once(child, "close").then(([status]) => {
    stopped = true;
    forget();
    return status === 0;
  });
  endWithUs(group, ended);
  return {stdout: child.stdout, ended, stop};
}
