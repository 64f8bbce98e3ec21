// A new finding that works as it stands. It takes new files only: no list has to name it.

import {lstatSync} from "node:fs";
import {readdir, rm} from "node:fs/promises";
import {join} from "node:path";
import {InputError} from "../../src/core/errors.js";
import {IMPORTED} from "../../src/core/formats/value.js";
import {homeOf, type Places} from "../places.js";
import {readTemplate, TEMPLATES, writeNew} from "./files.js";

export type Language = "cuda" | "python";

/** It names files and stands in run ids and URLs. */
const SLUG = /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/;
const LONGEST_SLUG = 40;

/** Ahead of the package's own findings, so that a team's come first on its site. Ties go by slug. */
const ORDER = 0;

/** The two variants of each example, which its page compares. */
const VARIANTS = {cuda: {variant: "vector", baseline: "scalar"}, python: {variant: "fused", baseline: "eager"}};

function checkSlug(places: Places, slug: string, draft: Draft): void {
  if (!SLUG.test(slug) || slug.length > LONGEST_SLUG) {
    throw new InputError(
      `${JSON.stringify(slug)} cannot be a slug. Use up to ${LONGEST_SLUG} lower-case letters, digits and single hyphens, starting with a letter, such as fused-norm.`
    );
  }
  if (slug === IMPORTED) throw new InputError("The slug imported is taken: imported runs are stored under it.");
  // A workbook's files stand in for the package's of the same name, so those are taken too.
  const hasKernels = [...draft.keys()].some((path) => path.startsWith(join(homeOf(places), "kernels")));
  const taken = [
    ...[places.siteRoot, join(places.packageDir, "src")].flatMap((root) =>
      ["", ".ts", ".md"].map((extension) => join(root, "findings", slug + extension))
    ),
    ...(hasKernels ? [homeOf(places), places.packageDir] : []).map((home) => join(home, "kernels", slug))
  ].find((path) => lstatSync(path, {throwIfNoEntry: false}));
  if (taken) throw new InputError(`The slug ${slug} is taken: ${taken} exists. Choose another.`);
}

/** Each file's text, by its path. */
export type Draft = Map<string, string>;

/** Fills in the templates, which are given by their targets' paths. */
export async function draftFinding(
  slug: string,
  templates: Record<string, string>,
  own: Record<string, string>
): Promise<Draft> {
  const title = slug.replaceAll("-", " ").replace(/^./, (first) => first.toUpperCase());
  const values: Record<string, string> = {slug, title, order: `${ORDER}`, ...own};
  const draft: Draft = new Map();
  for (const [target, source] of Object.entries(templates)) {
    const text = await readTemplate(source);
    draft.set(
      target,
      text.replaceAll(/\{\{(\w+)\}\}/g, (whole, key) => values[key] ?? whole)
    );
  }
  return draft;
}

/** Gives the files that it wrote. If one cannot be written, it leaves none. */
export async function writeFinding(places: Places, slug: string, draft: Draft): Promise<string[]> {
  checkSlug(places, slug, draft);
  const written: string[] = [];
  try {
    for (const [target, text] of draft) {
      if (!(await writeNew(target, text))) throw new InputError(`The slug ${slug} is taken: ${target} exists.`);
      written.push(target);
    }
  } catch (error) {
    for (const file of written) await rm(file);
    throw error;
  }
  return written;
}

export async function newFinding(places: Places, slug: string, language: Language): Promise<string[]> {
  const hypothesis = (await readTemplate(`${language}/hypothesis.txt`)).trim();
  const explanation = language === "python" ? await readTemplate("python/explanation.md") : "";
  const kernels = (await readdir(join(TEMPLATES, language, "kernels"))).filter((name) => /^\w+\.\w+$/.test(name));
  const kernelDir = join(homeOf(places), "kernels", slug);
  const templates = {
    [join(places.siteRoot, "findings", `${slug}.md`)]: "finding.md",
    [join(places.siteRoot, "findings", `${slug}.ts`)]: `${language}/definition.ts.txt`,
    ...Object.fromEntries(kernels.map((name) => [join(kernelDir, name), `${language}/kernels/${name}`]))
  };
  return writeFinding(
    places,
    slug,
    await draftFinding(slug, templates, {...VARIANTS[language], hypothesis, explanation})
  );
}
