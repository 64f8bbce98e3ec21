import {mkdir, writeFile} from "node:fs/promises";
import {join} from "node:path";

/** Stands in for Framework: a site of two pages, which both hold `text`. */
export const siteOf = (text) => async (site) => {
  await mkdir(join(site, "findings"), {recursive: true});
  for (const page of ["index.html", "findings/one.html"]) await writeFile(join(site, page), text);
};
