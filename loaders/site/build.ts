import {copyFile, cp, mkdir, readdir, readFile, writeFile} from "node:fs/promises";
import {join} from "node:path";
import {type ExpectedError, FailureError} from "../../src/core/errors.js";
import {readTable} from "../../src/core/runs/parquet.js";
import {KERNEL_GROUPS_FILE, tablesOf} from "../../src/core/runs/run.js";
import {TABLES} from "../../src/core/runs/tables.js";
import type {Digest} from "../../src/core/site/digest.js";
import {loadFindings} from "../findings.js";
import {readKernelGroups} from "../import/kernel-groups.js";
import type {Log} from "../log.js";
import type {Places} from "../places.js";
import {runDir} from "../store/read.js";
import {badgeSvg} from "./badge.js";
import {hideCredentials} from "./credentials.js";
import {runFramework} from "./framework/framework.js";
import {stageSite} from "./framework/stage.js";
import {finishPage} from "./pages/frame.js";
import {withPages} from "./pages/pages.js";
import {publishSite} from "./publish.js";

export interface BuildOptions {
  out: string;
  /** Let the findings' loaders capture what is stale. */
  capture?: boolean;
  /** Build only these, such as `findings/block-h`. */
  pages?: string[];
  signal?: AbortSignal;
}

/** What pages fetch by a name that they work out, and badges. Framework knows of neither. */
async function addEvidence(site: string, {dataDir}: Places, digests: Digest[]): Promise<void> {
  const folder = async (...path: string[]): Promise<string> => {
    await mkdir(join(site, ...path), {recursive: true});
    return join(site, ...path);
  };
  for (const info of await readTable("runs", TABLES.runs, await readFile(join(site, "survey", "runs.parquet")))) {
    const target = await folder("_file", "runs", info.run_id);
    for (const file of ["runs", ...tablesOf(info)].map((table) => `${table}.parquet`)) {
      await copyFile(join(runDir(dataDir, info.run_id), file), join(target, file));
    }
  }
  await writeFile(join(await folder("_file"), KERNEL_GROUPS_FILE), await readKernelGroups(dataDir));
  for (const {slug, claims} of digests) {
    const history = join("survey", "history", `${slug}.json`);
    await cp(join(site, history), join(site, "_file", history));
    const badges = await folder("badges", slug);
    for (const claim of claims) await writeFile(join(badges, `${claim.id}.svg`), badgeSvg(claim));
  }
}

async function finishPages(site: string, digests: Digest[]): Promise<void> {
  // An attachment may be HTML too, and is no page.
  for (const page of (await readdir(site, {recursive: true})).filter((file) => /^(?!_file\/).*\.html$/.test(file))) {
    const file = join(site, page);
    await writeFile(file, finishPage(await readFile(file, "utf8"), page.slice(0, -".html".length), digests));
  }
  await cp(new URL("404.html", import.meta.url), join(site, "404.html"), {force: false}); // a team's own comes first
  await writeFile(join(site, ".nojekyll"), ""); // or GitHub Pages leaves out folders that start with _
}

/** Gives the ids of the runs that the loaders captured. */
async function renderSite(places: Places, site: string, options: BuildOptions, log: Log): Promise<string[]> {
  const {out, capture, pages, signal} = options;
  const slugs = pages?.flatMap((page) => /^findings\/([^/]+)$/.exec(page)?.[1] ?? []);
  const findings = await loadFindings(places, slugs); // a bad definition is the user's error, and not Framework's
  const stage = await stageSite(places, pages);
  try {
    signal?.throwIfAborted();
    const [captured, complaints, said] = [[] as string[], new Set<string>(), new Set<string>()];
    let failure: ExpectedError | undefined;
    // Each finding's loader meets the same missing compiler, and the same damaged run.
    const once = (kind: "say" | "warn") => (text: string) => said.has(text) || (said.add(text) && log[kind](text));
    const environment = {WORKBOOK_OUT: site, WORKBOOK_CAPTURE: capture ? "1" : "", WORKBOOK_FINDINGS: slugs?.join()};
    const framework = runFramework(
      ["build"],
      {places, root: stage.root, environment},
      {
        ...{say: once("say"), warn: once("warn"), progress: log.progress},
        complain: (line) => complaints.add(line),
        fail: (error) => (failure = error),
        captured: (id) => captured.push(id)
      }
    );
    signal?.addEventListener("abort", framework.stop);
    if (!(await framework.ended))
      throw (
        failure ??
        new FailureError(`The site could not be built, so ${out} is as it was.\n${[...complaints].join("\n")}`)
      );
    for (const line of complaints) log.say(line);

    const digests: Digest[] = JSON.parse(await readFile(join(site, "survey", "digests.json"), "utf8"));
    await addEvidence(site, places, digests);
    await hideCredentials(site, findings);
    await finishPages(site, withPages(stage.root, digests));
    return captured;
  } finally {
    stage.remove();
  }
}

/** Runs Framework's build, and its data loaders with it. A failure leaves the last site whole. */
export async function buildSite(places: Places, options: BuildOptions, log: Log): Promise<{captured: string[]}> {
  const started = performance.now();
  let captured: string[] = [];
  const out = await publishSite({...options, dataDir: places.dataDir}, log, async (site, out) => {
    captured = await renderSite(places, site, {...options, out}, log);
  });
  log.say(`Built ${out} in ${Math.round((performance.now() - started) / 1000)} s.`);
  return {captured};
}
