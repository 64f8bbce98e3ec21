import {readdir, stat} from "node:fs/promises";
import {join} from "node:path";
import {pathToFileURL} from "node:url";
import type {Finding} from "../src/core/claims/finding.js";
import {InputError, messageOf} from "../src/core/errors.js";
import {checkedDefinition} from "./definition.js";
import type {Places} from "./places.js";

async function loadDefinition(file: string, slug: string, anew: boolean): Promise<Finding> {
  const edition = anew ? `?${(await stat(file)).mtimeMs}` : ""; // Node evaluates a URL once
  const module = await import(pathToFileURL(file).href + edition).catch((error) => {
    throw new InputError(`${file}: ${messageOf(error)}`);
  });
  if (module.default?.slug !== slug)
    throw new InputError(`${file}: its default export must be a finding with the slug ${slug}.`);
  return checkedDefinition(file, module.default);
}

/** Every `findings/<slug>.ts` under the site's root, or those named, in the site's order. No list has to name them. */
export async function loadFindings({siteRoot}: Places, slugs: string[] = [], {anew = false} = {}): Promise<Finding[]> {
  const folder = join(siteRoot, "findings");
  const known = (await readdir(folder)).flatMap((file) => /^(.+)\.ts$/.exec(file)?.[1] ?? []);
  const unknown = slugs.find((slug) => !known.includes(slug));
  if (unknown !== undefined) {
    const others = known.length > 0 ? `The findings are ${known.join(", ")}.` : "To write one: workbook new SLUG";
    throw new InputError(`There is no finding named ${unknown}. ${others}`);
  }
  const wanted = known.filter((slug) => slugs.length === 0 || slugs.includes(slug));
  const findings = await Promise.all(wanted.map((slug) => loadDefinition(join(folder, `${slug}.ts`), slug, anew)));
  return findings.sort((a, b) => a.order - b.order);
}
