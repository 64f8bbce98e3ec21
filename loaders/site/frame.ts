// What a page holds before any script runs: its description for link previews, and its conclusion.

import {formatReading} from "../../src/core/format.js";
import {type Digest, describeSource, type JudgedClaim} from "../../src/core/site/digest.js";
import {escapeMarkup} from "./markup.js";
import {readPage} from "./pages.js";

export const SITE_NAME = "Kernel Workbook";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="3" fill="#1f5fbf"/><path d="M3 5h7M6 11h7" stroke="#fff" stroke-width="1.2"/><circle cx="6.5" cy="5" r="1.8" fill="#fff"/><circle cx="9.5" cy="11" r="1.8" fill="#fff"/></svg>`;

function headHtml(title: string, description: string): string {
  return [
    // A query from a link runs in the reader's browser, and must not be able to reach another host.
    `<meta http-equiv="Content-Security-Policy" content="connect-src 'self' blob: data:">`,
    `<meta name="description" content="${escapeMarkup(description)}">`,
    `<meta property="og:title" content="${escapeMarkup(title)}">`,
    `<meta property="og:description" content="${escapeMarkup(description)}">`,
    `<meta property="og:site_name" content="${SITE_NAME}">`,
    `<meta property="og:type" content="article">`,
    `<link rel="icon" href="data:image/svg+xml;base64,${btoa(ICON)}">` // Framework would escape a % again
  ].join("\n");
}

function claimHtml({id, says, unit, judgements}: JudgedClaim): string {
  const verdicts = judgements.map((judgement) => {
    const single = judgement.deciding?.basis === "single" ? ", a single reading" : "";
    const reading = judgement.estimate === null ? "" : `, ${formatReading(judgement, unit)}${single}`;
    return `<li>${escapeMarkup(`${describeSource(judgement)}: ${judgement.verdict.replace("-", " ")}${reading}`)}</li>`;
  });
  return `<li id="${escapeMarkup(id)}">${escapeMarkup(says)}<ul>${verdicts.join("")}</ul></li>`;
}

function findingWithoutScript({title, conclusion, entry, stale, claims}: Digest): string {
  const run = entry ? `This is the run ${entry.run_id}, whichever run the address names. ` : "";
  const age = stale ? "It is older than the kernel source. " : "";
  return `<h1>${escapeMarkup(title)}</h1>
<p class="conclusion">${escapeMarkup(conclusion)}</p>
<p class="notice">${escapeMarkup(run)}${age}Charts${entry ? " and other runs" : ""} need JavaScript.</p>
<ol>${claims.map(claimHtml).join("")}</ol>`;
}

function homeWithoutScript(digests: Digest[]): string {
  const findings = digests.map(
    ({slug, title, conclusion}) =>
      `<h2><a href="/findings/${escapeMarkup(slug)}.html">${escapeMarkup(title)}</a></h2><p>${escapeMarkup(conclusion)}</p>`
  );
  return `<h1>${SITE_NAME}</h1>${findings.join("\n")}`;
}

/** Without scripts a page's prose has holes where its numbers go, so `standIn` takes its place. */
function headerHtml(standIn: string | undefined): string {
  const masthead = `<a class="masthead" href="/">${SITE_NAME}</a>`;
  return standIn ? `${masthead}<noscript><style>main {display: none}</style>${standIn}</noscript>` : masthead;
}

/** A page's `head` and `header`, as Framework's options of those names take them. `path` is such as `/guide/method`. */
export function frameOf(root: string, path: string, digests: Digest[]): Record<"head" | "header", string> {
  const page = readPage(root, path);
  const digest = digests.find(({slug}) => path === `/findings/${slug}`);
  return {
    head: headHtml(page?.name ?? SITE_NAME, digest?.conclusion ?? page?.description ?? ""),
    header: headerHtml(path === "/index" ? homeWithoutScript(digests) : digest && findingWithoutScript(digest))
  };
}

/**
 * Puts the frame into a built page. Given it as options, Framework would make eight DOMs a page to read it. Framework's
 * own frame has no language, no zoom, an unnamed menu button and a label in a list, and no option mends those.
 */
export function withFrame(html: string, root: string, path: string, digests: Digest[]): string {
  const {head, header} = frameOf(root, path, digests);
  const own = readPage(root, path)?.own;
  const top = "../".repeat(path.split("/").length - 2) || "./";
  const banner = `<header id="observablehq-header">\n${header.replaceAll('href="/', `href="${top}`)}\n</header>`;
  // A finding's data would otherwise be asked for only when all of its modules have run.
  const data = /^registerFile\("\.\.\/data\/[\w-]+\.parquet", .*"path":"([\w./-]+)"/m.exec(html)?.[1];
  const preload =
    data && path.startsWith("/findings/") ? `<link rel="preload" as="fetch" href="${data}" crossorigin>\n` : "";
  return html
    .replace('<link rel="modulepreload"', (tag) => preload + tag)
    .replace("<html>", '<html lang="en">')
    .replace(", maximum-scale=1", "")
    .replace(/<meta name="generator".*/, (tag) => (own?.head ? tag : `${tag}\n${head}`))
    .replace('title="Toggle sidebar"', '$& aria-label="Menu and search"')
    .replace(/(<label id="observablehq-sidebar-close".*?<\/label>)\s*(<li [^>]*>)/, "$2$1")
    .replace('<div id="observablehq-center">', (tag) => (own?.header ? tag : `${tag}\n${banner}`));
}
