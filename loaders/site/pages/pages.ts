// The site's pages, found from its files: no list has to name a new one.

import {existsSync, readdirSync, readFileSync} from "node:fs";
import {join, posix} from "node:path";
import matter from "gray-matter";

export interface Page {
  /** From the root, with no extension: `/guide/method`. */
  path: string;
  name: string;
  /** The front matter's `description`, else the first paragraph that computes nothing. */
  description: string;
  /** The front matter's `order`. Pages without one come last, by name. */
  order: number;
  /** False where the front matter says `listed: false`. */
  listed: boolean;
  /** Framework leaves a draft out of a build. */
  draft: boolean;
  markdown: string;
}

/** Markdown's inline marks dropped, and its lines joined. */
export function plainText(markdown: string): string {
  return markdown
    .replace(/\[([^\]]*)\]\([^)]*\)/g, "$1")
    .replace(/[`*]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** Front matter that is not YAML is text, as it is to Framework, which warns of it. */
function split(text: string): {data: Record<string, unknown>; content: string} {
  try {
    return matter(text, {});
  } catch {
    return {data: {}, content: text};
  }
}

export function readPage(root: string, path: string): Page | undefined {
  const file = join(root, `${path}.md`);
  if (!existsSync(file)) return undefined;
  const {data, content} = split(readFileSync(file, "utf8"));
  const prose = content.replace(/^(`{3,}|~{3,}).*?^\1/gms, "");
  const paragraph = prose.split(/\n\s*\n/).find((text) => /^\s*[\w`*]/.test(text) && !text.includes("${"));
  return {
    path,
    name: String(data.title ?? plainText(/^# (.+)/m.exec(prose)?.[1] ?? posix.basename(path))),
    description: String(data.description ?? plainText(paragraph ?? "")),
    order: Number(data.order ?? Number.MAX_SAFE_INTEGER),
    listed: data.listed !== false,
    draft: Boolean(data.draft),
    markdown: content
  };
}

/** The findings that have a page in the site. */
export const withPages = <T extends {slug: string}>(root: string, findings: T[]): T[] =>
  findings.filter(({slug}) => readPage(root, `/findings/${slug}`)?.draft === false);

/** The listed pages that stand directly in a folder, in order. A `[parameter]` in its name makes a file no one page. */
export function pagesIn(root: string, folder: string): Page[] {
  const files = existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : [];
  return files
    .filter((file) => file.endsWith(".md") && file !== "404.md" && !/\[[a-z_]\w*\]/i.test(file))
    .flatMap((file) => readPage(root, posix.join(folder, file.slice(0, -".md".length))) ?? [])
    .filter(({listed, draft}) => listed && !draft)
    .sort((a, b) => a.order - b.order || a.name.localeCompare(b.name));
}
