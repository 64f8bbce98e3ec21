import {readFileSync} from "node:fs";
import {dirname, join} from "node:path";
import {pathToFileURL} from "node:url";
import {buildSync} from "esbuild";
import {$, type ProcessPromise} from "zx";
import {endWithUs} from "../orphans.js";
import {type Places, placesAsEnvironment} from "../places.js";
import {NODE_WITH_TYPESCRIPT} from "./config.js";
import {installedDir} from "./libraries.js";

interface Setting {
  places: Places;
  /** The staged root. */
  root: string;
  environment?: Record<string, string>;
  signal?: AbortSignal;
  /** Framework's log of its steps goes here. */
  stdout?: "pipe" | "ignore";
}

/** Runs a command on a staged site. It never throws for the exit status, and prints nothing. */
function run(command: string[], {places, root, environment, signal, stdout = "ignore"}: Setting): ProcessPromise {
  const env = {
    ...process.env,
    ...placesAsEnvironment(places),
    WORKBOOK_STAGE: root,
    OBSERVABLE_TELEMETRY_DISABLE: "true",
    NO_COLOR: "1",
    ...environment
  };
  const shell = $({
    cwd: dirname(root),
    env,
    signal,
    nothrow: true,
    quiet: true,
    stdio: ["ignore", stdout, "pipe"]
  });
  const running = shell`exec ${command}`;
  endWithUs(running.child?.pid, running);
  return running;
}

export function runOnStage(script: string[], setting: Setting): ProcessPromise {
  return run([...NODE_WITH_TYPESCRIPT, ...script], setting);
}

/** The config is compiled first: under tsx, every one of Framework's own modules would be slower to load. */
export function runFramework(args: string[], setting: Setting): ProcessPromise {
  const source = join(setting.places.packageDir, "observablehq.config.ts");
  const config = join(dirname(setting.root), "observablehq.config.js");
  buildSync({
    // Not as an entry point, where a * in the path would be a pattern.
    stdin: {contents: readFileSync(source, "utf8"), resolveDir: dirname(source), loader: "ts"},
    ...{outfile: config, bundle: true, format: "esm", platform: "node"},
    define: {"import.meta.url": JSON.stringify(pathToFileURL(source).href)}
  });
  const command = join(installedDir("@observablehq/framework"), "dist", "bin", "observable.js");
  return run([process.execPath, command, ...args, "--config", config], setting);
}

/** What Framework said went wrong, without stack frames, and with the site's real folder in place of the staged one. */
export function complaintOf(stderr: string, {places, root}: Setting): string {
  const lines = stderr
    .replaceAll(root, places.siteRoot)
    .split("\n")
    .filter(
      (line) => line.trim() !== "" && !/^\s+at |Tip: |--debug|bug report|this is a bug|^↳ https:|^Node\.js v/.test(line)
    );
  const repeats = (line: string, i: number): boolean => line.replace("Unexpected error", "Error") === lines[i - 1];
  return lines.filter((line, i) => !repeats(line, i)).join("\n");
}
