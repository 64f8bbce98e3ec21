// A finding round a script that the team already has. The script stays where it is.

import {existsSync} from "node:fs";
import {readFile, realpath, stat} from "node:fs/promises";
import {basename, dirname, join, relative, sep} from "node:path";
import type {Experiment} from "../../src/core/claims/finding.js";
import {InputError} from "../../src/core/errors.js";
import {describeParams, matches, type Params} from "../../src/core/runs/params.js";
import {git} from "../capture/sources/git.js";
import type {Log} from "../log.js";
import {homeOf, type Places} from "../places.js";
import {unlessMissing} from "../store/read.js";
import {declarationOf} from "./declaration.js";
import {readTemplate} from "./files.js";
import {type Draft, draftFinding} from "./finding.js";
import {sourceOf} from "./source-of.js";

const isUnder = (folder: string, path: string): boolean => path.startsWith(folder + sep);

/** The script's repository, or else its folder. */
async function topOf(script: string): Promise<string> {
  const {ok, stdout} = await git(dirname(script), ["rev-parse", "--show-toplevel"]);
  return ok ? stdout.trim() : dirname(script);
}

/** A module of a package stands for the whole package, so that a file added to it later is copied too. */
function globFor(top: string, file: string): string {
  let found = relative(top, file);
  for (let folder = dirname(file); isUnder(top, folder); folder = dirname(folder))
    if (existsSync(join(folder, "__init__.py"))) found = `${relative(top, folder)}/**/*.py`;
  return found;
}

type Whereabouts = Pick<Experiment, "repo" | "sources"> & {path: string; outside: string[]};

/** A script under the workbook's `kernels/` needs no `repo`, if all that it imports lies there too. */
function whereabouts(folders: Record<"home" | "ours" | "top", string>, script: string, files: string[]): Whereabouts {
  const {home, ours, top} = folders;
  const kernels = [join(home, "kernels"), join(ours, "kernels")];
  const local = files.flatMap((file) => {
    const folder = kernels.find((each) => isUnder(each, file));
    return folder ? relative(folder, file) : [];
  });
  if (isUnder(join(home, "kernels"), script) && local.length === files.length)
    return {sources: local, path: relative(home, script), outside: []};
  return {
    repo: {url: relative(home, top) || "."},
    sources: [...new Set(files.filter((file) => isUnder(top, file)).map((file) => globFor(top, file)))],
    path: relative(top, script),
    outside: files.filter((file) => !isUnder(top, file))
  };
}

/** A claim picks a cell by its parameters, so none may hold all of another's. */
function checkDistinct(name: string, what: string, all: Params[]): void {
  const vague = all.find((params, i) => all.some((other, j) => i !== j && matches(other, params)));
  if (vague)
    throw new InputError(
      `${name}: of ${what}, {${describeParams(vague)}} also fits another. List each once, and give all the same keys.`
    );
}

/** One claim for each variant, on its first job. */
function claimIds(others: {variant: string}[]): Map<string, number> {
  const ids = new Map<string, number>();
  for (const [i, {variant}] of others.entries()) {
    if (others[i - 1]?.variant === variant) continue;
    const name =
      variant
        .toLowerCase()
        .match(/[a-z0-9]+/g)
        ?.join("-") ?? "variant";
    ids.set(`${ids.has(`${name}-is-faster`) ? `${name}-${i + 1}` : name}-is-faster`, i);
  }
  return ids;
}

const unlessEmpty = (record: object): object | undefined => (Object.keys(record).length > 0 ? record : undefined);

/** A docstring's first paragraph. Markdown, HTML and Framework's expressions in it stay text. */
const asText = (about: string): string =>
  (about.split(/\n\s*\n/)[0] ?? "")
    .replaceAll(/\s+/g, " ")
    .replaceAll(/[\\`*_$<>&[\]#~]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** `name` is the script's path as the user wrote it. */
export async function draftFromScript(places: Places, slug: string, name: string, log: Log): Promise<Draft> {
  const [home, ours] = await Promise.all([realpath(homeOf(places)), realpath(places.packageDir)]);
  const script = await unlessMissing(name, (path) => realpath(path));
  if (!script || !(await stat(script)).isFile()) throw new InputError(`${name}: there is no such file.`);
  const inKernels = isUnder(join(home, "kernels"), script);
  const top = inKernels ? home : await topOf(script);
  const {about, jobs, sweep, gate, metrics, files} = await declarationOf(name, script, top);
  if (sweep.length === 0) throw new InputError(`${name}: it declares no shapes. Pass sweep=[{...}] to run().`);
  checkDistinct(name, "the sweep's shapes", sweep);
  for (const {variant} of jobs) {
    const settings = jobs.filter((job) => job.variant === variant).map((job) => job.settings);
    checkDistinct(name, `the settings of ${variant}`, settings);
  }

  const {repo, sources, path, outside} = whereabouts({home, ours, top}, script, files);
  for (const file of outside) log.warn(`${name} imports ${file}, from outside ${top}. A capture will not copy it.`);
  const texts = await Promise.all(
    files.filter((file) => !outside.includes(file)).map((file) => readFile(file, "utf8"))
  );
  const excerpts = [...texts.join("\n").matchAll(/^\s*# \[excerpt: (.+)\]\s*$/gm)].map(([, excerpt]) => excerpt);
  const [baseline, ...others] = jobs.map(({variant, settings, env}) => ({
    variant,
    settings: unlessEmpty(settings),
    env: unlessEmpty(env)
  }));
  const claimed = Object.fromEntries([...claimIds(others)].map(([id, i]) => [id, others[i]]));
  const findings = join(places.siteRoot, "findings");
  return draftFinding(
    slug,
    {[join(findings, `${slug}.md`)]: "script/finding.md", [join(findings, `${slug}.ts`)]: "script/definition.ts.txt"},
    {
      about: asText(about || `Which variant of ${basename(script)} is fastest?`),
      explanation: await readTemplate("python/explanation.md"),
      metrics: sourceOf(["duration", ...metrics]),
      shapes: sourceOf(sweep),
      gate: sourceOf(gate),
      baseline: sourceOf(baseline),
      others: sourceOf(others),
      claimed: sourceOf(claimed),
      repo: repo ? `repo: ${sourceOf(repo)},\n    ` : "",
      sources: sourceOf(sources, "    "),
      run: sourceOf(["python3", path]),
      excerpts: sourceOf([...new Set(excerpts)])
    }
  );
}
