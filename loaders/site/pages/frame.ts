// What a page holds before any script runs: its description for link previews, a skip link, and its conclusion.

import {formatReading} from "../../../src/core/format.js";
import {type Digest, describeSource, type JudgedClaim} from "../../../src/core/site/digest.js";
import {escapeMarkup} from "./markup.js";

export const SITE_NAME = "Kernel Workbook";

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16"><rect width="16" height="16" rx="3" fill="#1f5fbf"/><path d="M3 5h7M6 11h7" stroke="#fff" stroke-width="1.2"/><circle cx="6.5" cy="5" r="1.8" fill="#fff"/><circle cx="9.5" cy="11" r="1.8" fill="#fff"/></svg>`;

export const MASTHEAD = `<a class="masthead" href="/">${SITE_NAME}</a>`;

/** A link's preview is the same whichever run the link names, so it gives the page's question and no run's figures. */
export function headHtml(title: string | null, description = ""): string {
  return [
    // A query from a link runs in the reader's browser, and must not be able to reach another host.
    `<meta http-equiv="Content-Security-Policy" content="connect-src 'self' blob: data:">`,
    `<meta name="description" content="${escapeMarkup(description)}">`,
    `<meta property="og:title" content="${escapeMarkup(title ?? SITE_NAME)}">`,
    `<meta property="og:description" content="${escapeMarkup(description)}">`,
    `<meta property="og:site_name" content="${SITE_NAME}">`,
    `<meta property="og:type" content="article">`,
    `<script type="module" src="/components/page/search.js"></script>`,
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
  const run = entry ? `This is the run ${entry.run_id}, whichever run the URL names. ` : "";
  const age = stale ? "It is older than the kernel source. " : "";
  return `<h1>${escapeMarkup(title)}</h1>
<p class="conclusion">${escapeMarkup(conclusion)}</p>
<p class="notice">${escapeMarkup(run)}${age}Charts${entry ? " and other runs" : ""} need JavaScript.</p>
<ol>${claims
    .filter(({target}) => !target)
    .map(claimHtml)
    .join("")}</ol>`;
}

function homeWithoutScript(digests: Digest[]): string {
  const findings = digests.map(
    ({slug, title, conclusion}) =>
      `<h2><a href="findings/${escapeMarkup(slug)}.html">${escapeMarkup(title)}</a></h2><p>${escapeMarkup(conclusion)}</p>`
  );
  return `<h1>${SITE_NAME}</h1>${findings.join("\n")}`;
}

/**
 * Framework's frame has no language, no zoom, no skip link, an unnamed menu button and a label in a list, and no option
 * mends those. Without scripts a page's prose has holes where its numbers go, so its conclusion takes its place.
 */
export function finishPage(html: string, page: string, digests: Digest[]): string {
  const digest = digests.find(({slug}) => page === `findings/${slug}`);
  const standIn = page === "index" ? homeWithoutScript(digests) : digest && findingWithoutScript(digest);
  return html
    .replace("<html>", '<html lang="en">')
    .replace(", maximum-scale=1", "")
    .replace("</head>\n<body>", '$&\n<a class="skip-link" href="#observablehq-main">Skip to the content</a>')
    .replace('title="Toggle sidebar"', '$& aria-label="Menu and search"')
    .replace(/(<label id="observablehq-sidebar-close".*?<\/label>)\s*(<li [^>]*>)/, "$2$1")
    .replace(/(?=<\/header>\s*<(aside|main) )/, () =>
      standIn ? `<noscript><style>main, .skip-link {display: none}</style>${standIn}</noscript>` : ""
    );
}
