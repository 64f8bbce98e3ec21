// A new serving finding: from the recipes, or from what `workbook ab` was given.

import {join} from "node:path";
import type {Serving} from "../../src/core/serving/definition.js";
import type {Places} from "../places.js";
import {readTemplate} from "./files.js";
import {type Draft, draftFinding} from "./finding.js";

/** As it would be typed: on one line where that fits. */
function sourceOf(value: unknown, indent = ""): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const list = Array.isArray(value);
  const nameOf = (key: string): string => (list ? "" : `${/^[a-z]\w*$/i.test(key) ? key : JSON.stringify(key)}: `);
  const parts = Object.entries(value).flatMap(([key, part]) =>
    part === undefined ? [] : nameOf(key) + sourceOf(part, `${indent}  `)
  );
  const line = parts.join(", ");
  const inside = line.length <= 90 ? line : `\n${parts.map((part) => `${indent}  ${part}`).join(",\n")}\n${indent}`;
  return list ? `[${inside}]` : `{${inside}}`;
}

export async function draftServing(places: Places, slug: string, serving?: Serving, replicates = 3): Promise<Draft> {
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
