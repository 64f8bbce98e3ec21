// The site's pages, found from its files: no list has to name a new one.

import {existsSync, readdirSync, readFileSync} from "node:fs";
import {join, posix} from "node:path";

export interface Page {
  /** From the root, with no extension: `/guide/method`. */
  path: string;
  name: string;
  /** The front matter's `description`, else the first paragraph. */
  description: string;
  /** The front matter's `order`. Pages without one come last, by name. */
  order: number;
  /** False where the front matter says `listed: false`. */
  listed: boolean;
  /** Framework leaves a draft out of a build. */
  draft: boolean;
  /** Whether the front matter gives a `head` or a `header` in place of the site's. */
  own: Record<"head" | "header", boolean>;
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

export function readPage(root: string, path: string): Page | undefined {
  const file = join(root, `${path}.md`);
  if (!existsSync(file)) return undefined;
  const [, front = "", markdown = ""] = /^(?:---\r?\n(.*?)\n---)?(.*)$/s.exec(readFileSync(file, "utf8")) ?? [];
  const field = (key: string): string | undefined => new RegExp(`^${key}: *(["']?)(.*?)\\1\\s*$`, "m").exec(front)?.[2];
  const paragraphs = markdown.replace(/^```.*?^```/gms, "").split(/\n\s*\n/);
  return {
    path,
    name: field("title") ?? plainText(/^# (.+)/m.exec(markdown)?.[1] ?? posix.basename(path)),
    description: field("description") ?? plainText(paragraphs.find((text) => /^\s*[\w`]/.test(text)) ?? ""),
    order: Number(field("order") ?? Number.MAX_SAFE_INTEGER),
    listed: field("listed") !== "false",
    draft: field("draft") === "true",
    own: {head: field("head") !== undefined, header: field("header") !== undefined},
    markdown
  };
}

/** The findings that have a page in the site. */
export const withPages = <T extends {slug: string}>(root: string, findings: T[]): T[] =>
  findings.filter(({slug}) => readPage(root, `/findings/${slug}`)?.draft === false);

/** The listed pages that stand directly in a folder, in order. A `[parameter]` in its name makes a file no one page. */
export function pagesIn(root: string, folder: string): Page[] {
  const files = existsSync(join(root, folder)) ? readdirSync(join(root, folder)) : [];
  return files
    .filter((file) => file.endsWith(".md") && !/\[[a-z_]\w*\]/i.test(file))
    .flatMap((file) => readPage(root, posix.join(folder, file.slice(0, -".md".length))) ?? [])
    .filter(({listed, draft}) => listed && !draft)
    .sort((a, b) => a.order - b.order || a.name.localeCompare(b.name));
}
