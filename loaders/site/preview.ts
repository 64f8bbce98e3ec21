import {readdir, stat, symlink, utimes} from "node:fs/promises";
import {createServer} from "node:http";
import {join} from "node:path";
import {setTimeout} from "node:timers/promises";
import {fileURLToPath} from "node:url";
import {FailureError, messageOf} from "../../src/core/errors.js";
import type {Log} from "../log.js";
import {homeOf, type Places} from "../places.js";
import {nowOrAtExit} from "./exit.js";
import {complaintOf, runFramework, runOnStage} from "./framework.js";
import {closeServer, LOOPBACK, listenOnLoopback, type Serving} from "./serve.js";
import {openStage, stageSite} from "./stage.js";
import {surveyRuns, writeSurvey} from "./survey.js";

const POLL_MS = 1000;
const RESURVEY = fileURLToPath(new URL("resurvey.ts", import.meta.url));

/** Changes whenever the loaders' output might. It is polled, since the data folder may not exist yet. */
async function inputsStamp(places: Places): Promise<string> {
  const {dataDir, siteRoot} = places;
  const runs = await readdir(join(dataDir, "runs")).catch(() => []); // a stored run never changes
  const edited = [join(dataDir, "reported"), join(siteRoot, "findings"), join(homeOf(places), "kernels")];
  const times: unknown[] = [];
  for (const folder of edited) {
    for (const file of await readdir(folder, {recursive: true}).catch(() => [])) {
      const status = await stat(join(folder, file)).catch(() => undefined);
      if (status?.isFile() && !file.endsWith(".md")) times.push(file, status.mtimeMs);
    }
  }
  return JSON.stringify([runs, times]);
}

async function freePort(port: number | undefined): Promise<number> {
  const probe = createServer();
  const free = await listenOnLoopback(probe, port);
  await closeServer(probe);
  return free;
}

/** Framework's live preview. It never captures, and open pages follow new runs and edited definitions. */
export async function previewSite(places: Places, {port: asked}: {port?: number}, log: Log): Promise<Serving> {
  let stamp = await inputsStamp(places);
  const port = await freePort(asked);
  const stage = await openStage();
  let loaders: string[];
  try {
    const staged = await stageSite(places, stage.root);
    await writeSurvey(stage.root, await surveyRuns(places, staged.findings, log));
    loaders = staged.loaders;
  } catch (error) {
    stage.remove();
    throw error;
  }
  await symlink(join(places.dataDir, "runs"), join(stage.root, "runs"), "dir");

  const stop = new AbortController();
  const abort = nowOrAtExit(() => stop.abort());
  const setting = {places, root: stage.root, environment: {WORKBOOK_CAPTURE: ""}, signal: stop.signal};
  const framework = runFramework(["preview", "--host", LOOPBACK, "--port", `${port}`, "--no-open"], {
    ...setting,
    stdout: "pipe"
  });
  const close = async (): Promise<void> => {
    abort();
    await framework;
    stage.remove();
  };
  const url = `http://${LOOPBACK}:${port}/`;
  const listening = new Promise<undefined>((resolve) => {
    framework.stdout.on("data", (text) => String(text).includes(url) && resolve(undefined));
  });
  const failure = await Promise.race([listening, framework]);
  if (failure) {
    await close();
    throw new FailureError(`The preview could not start.\n${complaintOf(failure.stderr, setting)}`);
  }
  const relay = (stderr: unknown): void => {
    const complaint = complaintOf(String(stderr), setting);
    if (complaint) log.say(complaint);
  };
  framework.stderr.on("data", relay);
  framework.then(() => {
    if (!stop.signal.aborted) log.warn("the preview server has stopped.");
    abort();
  });

  const follow = async (): Promise<void> => {
    for (;;) {
      await setTimeout(POLL_MS, undefined, {signal: stop.signal});
      const current = await inputsStamp(places);
      if (current === stamp) continue;
      stamp = current;
      relay((await runOnStage([RESURVEY, stage.root], setting)).stderr);
      for (const loader of loaders) await utimes(loader, new Date(), new Date());
    }
  };
  follow().catch((error) => stop.signal.aborted || log.warn(`pages no longer follow new runs: ${messageOf(error)}`));
  log.say(`Previewing at ${url}`);
  return {url, close};
}
