// The commands that make and show the site.

import {join, resolve} from "node:path";
import {Command} from "commander";
import {streamLog} from "../log.js";
import {homeOf, places} from "../places.js";
import {failIfWrong} from "./measure/capture.js";
import {type DataOptions, dataOption, interruption, jsonOption, portOption} from "./options.js";
import {printJson} from "./print.js";

const defaultOut = (): string => join(homeOf(places()), "dist");

export const build = new Command("build")
  .description("capture what is stale, then build the site")
  .option("--out <dir>", "where the site goes; by default, dist/")
  .option("--no-capture", "use the stored runs, and write nothing to the data folder")
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (options: DataOptions & {out?: string; capture: boolean}) => {
    const [{buildSite}, {requireRun}] = await Promise.all([import("../site/build.js"), import("../store/read.js")]);
    const [at, log, signal] = [places(options), streamLog(), interruption()];
    const out = resolve(options.out ?? defaultOut());
    if (!options.capture) log.say("Capture skipped: --no-capture was given. Using the stored runs.");
    const {captured} = await buildSite(at, {out, capture: options.capture, signal}, log);
    if (options.json) printJson({out, captured});
    await failIfWrong(await Promise.all(captured.map((id) => requireRun(at.dataDir, id))));
  });

export const preview = new Command("preview")
  .description("show the site on loopback, and follow edits and new runs; it never captures")
  .addOption(portOption())
  .addOption(dataOption())
  .action(async (options: DataOptions & {port?: number}) => {
    const {previewSite} = await import("../site/preview.js");
    await previewSite(places(options), {port: options.port}, streamLog());
  });

export const serve = new Command("serve")
  .description("serve a built site on loopback")
  .argument("[dir]", "the site; by default, dist/")
  .addOption(portOption())
  .action(async (dir: string | undefined, {port}: {port?: number}) => {
    const {serveSite} = await import("../site/serve.js");
    await serveSite(resolve(dir ?? defaultOut()), {port}, streamLog());
  });
