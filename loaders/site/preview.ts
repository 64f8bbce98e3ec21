import {readdir, stat, symlink, utimes} from "node:fs/promises";
import {join} from "node:path";
import {setTimeout} from "node:timers/promises";
import type {Finding} from "../../src/core/claims/finding.js";
import {FailureError, messageOf} from "../../src/core/errors.js";
import {KERNEL_GROUPS_FILE} from "../../src/core/runs/run.js";
import {repoStamp} from "../capture/sources/stamp.js";
import {loadFindings} from "../findings.js";
import type {Log} from "../log.js";
import {homeOf, type Places} from "../places.js";
import {LOOPBACK, probePort} from "../ports.js";
import {runFramework} from "./framework/framework.js";
import {stageSite} from "./framework/stage.js";
import type {Serving} from "./serve.js";

const POLL_MS = 1000;

/** Changes whenever the loaders' output might. It is polled, since the data folder may not exist yet. */
async function inputsStamp(places: Places): Promise<string> {
  const {dataDir, siteRoot} = places;
  const runs = await readdir(join(dataDir, "runs")).catch(() => []);
  const edited = [join(dataDir, "reported"), join(siteRoot, "findings"), join(homeOf(places), "kernels")];
  const changedAt = async (path: string) => (await stat(path).catch(() => undefined))?.mtimeMs;
  // A stored run changes only by `relabel`, whose lock comes and goes in the data folder.
  const times: unknown[] = await Promise.all([dataDir, join(dataDir, KERNEL_GROUPS_FILE)].map(changedAt));
  for (const folder of edited) {
    for (const file of await readdir(folder, {recursive: true}).catch(() => [])) {
      const status = await stat(join(folder, file)).catch(() => undefined);
      if (status?.isFile() && !file.endsWith(".md")) times.push(file, status.mtimeMs);
    }
  }
  return JSON.stringify([runs, times]);
}

/** The same for other repositories. One that git cannot read just now has changed. */
const reposStamp = async (places: Places, findings: Finding[]): Promise<string> =>
  JSON.stringify(await Promise.all(findings.map((finding) => repoStamp(places, finding).catch(messageOf))));

/** Framework's live preview. It never captures, and open pages follow new runs and edited definitions. */
export async function previewSite(places: Places, {port: asked}: {port?: number}, log: Log): Promise<Serving> {
  let stamp = await inputsStamp(places);
  const port = await probePort(asked);
  let findings = await loadFindings(places); // a bad definition is the user's error, and not Framework's
  let elsewhere = await reposStamp(places, findings);
  const stage = await stageSite(places);
  await symlink(join(places.dataDir, "runs"), join(stage.root, "runs"), "dir");
  await symlink(join(places.dataDir, KERNEL_GROUPS_FILE), join(stage.root, KERNEL_GROUPS_FILE));

  const framework = runFramework(
    ["preview", "--host", LOOPBACK, "--port", `${port}`, "--no-open"],
    {places, root: stage.root, environment: {WORKBOOK_CAPTURE: ""}},
    {...log, complain: log.say, fail: ({message}) => log.warn(message)}
  );
  const stop = new AbortController();
  const close = async (): Promise<void> => {
    stop.abort();
    framework.stop();
    await Promise.all([framework.ended, following]);
    stage.remove();
  };
  const follow = async (): Promise<void> => {
    for (;;) {
      await setTimeout(POLL_MS, undefined, {signal: stop.signal});
      await stage.update();
      const current = await inputsStamp(places);
      // The page of a definition that is half written says what is wrong with it.
      if (current !== stamp) findings = await loadFindings(places, [], {anew: true}).catch(() => findings);
      const repos = await reposStamp(places, findings);
      if (current !== stamp || repos !== elsewhere)
        for (const loader of stage.loaders) await utimes(loader, new Date(), new Date());
      [stamp, elsewhere] = [current, repos];
    }
  };
  const following = follow().catch(
    (error) => stop.signal.aborted || log.warn(`pages no longer follow new runs: ${messageOf(error)}`)
  );

  const url = `http://${LOOPBACK}:${port}/`;
  const listening = new Promise((resolve) => {
    framework.stdout.on("data", (text) => String(text).includes(url) && resolve(true));
  });
  if (!(await Promise.race([listening, framework.ended.then(() => false)]))) {
    await close();
    throw new FailureError("The preview could not start.");
  }
  framework.ended.then(() => {
    if (!stop.signal.aborted) log.warn("the preview server has stopped.");
    stop.abort();
  });
  log.say(`Previewing at ${url}`);
  return {url, close};
}
