// Framework serves each module as a file, and a finding's page imports some ninety. Fetching them takes longer than
// drawing the page, so a built page gets them as one. The libraries stay apart, to be cached across pages.

import {createHash} from "node:crypto";
import {readFileSync} from "node:fs";
import {writeFile} from "node:fs/promises";
import {posix} from "node:path";
import {build, type Plugin} from "esbuild";

const {basename, dirname, join, relative} = posix;

const OWN = "/_import/";
/** How a page's script imports one of the site's own modules, and how its head announces one. */
const IMPORT = /\bimport\("([./]+_import\/[^"\\]+\.js)"\)/g;
const PRELOAD = /\n<link rel="modulepreload" href="([./]+_import\/[^"]+)">/g;

const fromJoined = (path: string): string => `./${relative(OWN, path)}`;

/** Reads modules by their paths in the site. Each keeps the address that it had, since it may find files from there. */
function builtModules(site: string): Plugin {
  return {
    name: "built-modules",
    setup({onResolve, onLoad}) {
      onResolve({filter: /^/}, ({path: specifier, importer}) => {
        if (!/^[./]/.test(specifier)) return {external: true};
        const path = specifier.startsWith("/") ? specifier : join(dirname(importer), specifier);
        return path.startsWith(OWN) ? {path, namespace: "site"} : {path: fromJoined(path), external: true};
      });
      onLoad({filter: /^/}, ({path}) => {
        const source = readFileSync(join(site, path), "utf8");
        const address = `new URL(${JSON.stringify(fromJoined(path))}, joinedUrl).href`;
        const meta = `const ownMeta = {url: ${address}, resolve: (path) => new URL(path, ownMeta.url).href};\n`;
        return {contents: (source.includes("import.meta") ? meta : "") + source};
      });
    }
  };
}

/** Writes the joined module into the built site, and gives the page that uses it. `page` is such as `findings/x.html`. */
export async function joinModules(html: string, site: string, page: string): Promise<string> {
  const found = (pattern: RegExp): string[] => [
    ...new Set([...html.matchAll(pattern)].map(([, href]) => href as string))
  ];
  const [imported, preloaded] = [found(IMPORT), found(PRELOAD)];
  // What is loaded later, or by a script tag, would get second copies of the modules that it shares.
  const apart = imported.some((href) => !preloaded.includes(href)) || /<script [^>]*src=/.test(html);
  if (imported.length === 0 || apart) return html;

  const exports = imported.map(
    (href, i) => `export * as m${i} from ${JSON.stringify(join("/", dirname(page), href))};`
  );
  const built = await build({
    ...{stdin: {contents: exports.join("\n")}, plugins: [builtModules(site)], write: false, metafile: true},
    ...{bundle: true, format: "esm", minifyWhitespace: true, charset: "utf8", logLevel: "silent"},
    define: {"import.meta": "ownMeta", joinedUrl: "import.meta.url"}
  }).catch(() => undefined); // a wrong import fails in the browser, in the cell that makes it
  const loadsLater = Object.values(built?.metafile.inputs ?? {}).some(({imports}) =>
    imports.some(({kind, external}) => kind === "dynamic-import" && !external)
  );
  const code = built?.outputFiles[0]?.text;
  if (code === undefined || loadsLater) return html;

  const hash = createHash("sha256").update(code).digest("hex").slice(0, 8);
  const path = `${OWN}${basename(page, ".html")}.page.${hash}.js`;
  await writeFile(join(site, path), code);
  const href = encodeURI(`./${relative(join("/", dirname(page)), path)}`);
  return html
    .replace(IMPORT, (_, module) => `import("${href}").then(({m${imported.indexOf(module)}: module}) => module)`)
    .replace(PRELOAD, (_, module) => (module === preloaded[0] ? `\n<link rel="modulepreload" href="${href}">` : ""));
}
