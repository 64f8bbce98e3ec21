import {cp, mkdir, readdir, readFile, writeFile} from "node:fs/promises";
import {join} from "node:path";
import {FailureError} from "../../src/core/errors.js";
import {tablesOf} from "../../src/core/run.js";
import {formatCount} from "../../src/core/site/count.js";
import type {Log} from "../log.js";
import type {Places} from "../places.js";
import {runDir} from "../store/read.js";
import {badgeSvg} from "./badge.js";
import {nowOrAtExit} from "./exit.js";
import {complaintOf, runFramework, runLoadersAhead} from "./framework.js";
import {publishSite} from "./publish.js";
import {type Stage, stageSite} from "./stage.js";

export interface BuildOptions {
  out: string;
  /** Build only these, such as `findings/block-h`. */
  pages?: string[];
  signal?: AbortSignal;
}

/** Framework's frame has no language, no zoom, an unnamed menu button and a label in a list. No option mends these. */
function mendFrame(html: string): string {
  return html
    .replace("<html>", '<html lang="en">')
    .replace(", maximum-scale=1", "")
    .replace('title="Toggle sidebar"', '$& aria-label="Menu and search"')
    .replace(/(<label id="observablehq-sidebar-close".*?<\/label>)\s*(<li [^>]*>)/, "$2$1");
}

async function finishSite(site: string, {dataDir}: Places, {root, survey}: Stage): Promise<void> {
  for (const page of (await readdir(site, {recursive: true})).filter((file) => file.endsWith(".html"))) {
    await writeFile(join(site, page), mendFrame(await readFile(join(site, page), "utf8")));
  }
  for (const info of survey.runs) {
    for (const file of ["runs", ...tablesOf(info)].map((table) => `${table}.parquet`)) {
      const target = join(site, "_file", "runs", info.run_id, file);
      await cp(join(runDir(dataDir, info.run_id), file), target, {dereference: true});
    }
  }
  for (const {slug, claims} of survey.digests) {
    const history = join("survey", "history", `${slug}.json`);
    await cp(join(root, history), join(site, "_file", history));
    await mkdir(join(site, "badges", slug), {recursive: true});
    for (const claim of claims) await writeFile(join(site, "badges", slug, `${claim.id}.svg`), badgeSvg(claim));
  }
  await writeFile(join(site, ".nojekyll"), ""); // or GitHub Pages leaves out folders that start with _
}

async function renderSite(places: Places, site: string, {out, pages}: BuildOptions, log: Log): Promise<void> {
  const stop = new AbortController();
  const abort = nowOrAtExit(() => stop.abort());
  let stage: Stage | undefined;
  try {
    stage = await stageSite(places, {pages}, log);
    const {digests, runs} = stage.survey;
    log.say(
      `Building the site from ${formatCount(digests.length, "finding")} and ${formatCount(runs.length, "stored run")}.`
    );
    const setting = {places, root: stage.root, environment: {WORKBOOK_OUT: site}, signal: stop.signal};
    const shown = digests.map(({slug}) => slug).filter((slug) => pages?.includes(`findings/${slug}`) ?? true);
    const [{ok, stderr}] = await Promise.all([runFramework(["build"], setting), runLoadersAhead(shown, setting)]);
    const complaint = complaintOf(stderr, setting).replace(/^Warning: the output root.*\n?/m, "");
    if (!ok) throw new FailureError(`The site could not be built, so ${out} is as it was.\n${complaint}`);
    await finishSite(site, places, stage);
  } finally {
    abort();
    stage?.remove();
  }
}

/** Builds the site from the stored runs. A failure leaves the last site whole. */
export async function buildSite(places: Places, options: BuildOptions, log: Log): Promise<void> {
  const started = performance.now();
  const out = await publishSite({...options, dataDir: places.dataDir}, log, (site, out) =>
    renderSite(places, site, {...options, out}, log)
  );
  log.say(`Built ${out} in ${Math.round((performance.now() - started) / 1000)} s.`);
}
