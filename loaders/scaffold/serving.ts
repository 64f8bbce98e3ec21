// A new serving finding: from the recipes, or from what `workbook ab` was given.

import {join} from "node:path";
import type {Serving} from "../../src/core/serving/definition.js";
import {DEFAULT_REPLICATES} from "../capture/replicates.js";
import type {Places} from "../places.js";
import {readTemplate} from "./files.js";
import {type Draft, draftFinding} from "./finding.js";
import {sourceOf} from "./source-of.js";

export async function draftServing(
  places: Places,
  slug: string,
  serving?: Serving,
  replicates = DEFAULT_REPLICATES.serving
): Promise<Draft> {
  const page = join(places.siteRoot, "findings", slug);
  return draftFinding(
    slug,
    {[`${page}.md`]: "serving/finding.md", [`${page}.ts`]: "serving/definition.ts.txt"},
    {
      serving: serving
        ? `const serving: Serving = ${sourceOf(serving)};`
        : (await readTemplate("serving/recipes.ts.txt")).trim(),
      replicates: `${replicates}`
    }
  );
}
