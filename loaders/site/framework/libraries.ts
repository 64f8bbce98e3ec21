// Framework downloads each `npm:` import from a CDN. This answers in its place, from node_modules, so that a build
// needs no network and a page gets the version that is installed.

import {existsSync, readFileSync, statSync} from "node:fs";
import {createRequire} from "node:module";
import {join, posix, resolve} from "node:path";
import {fileURLToPath, pathToFileURL} from "node:url";
import {type BuildOptions, build, type Plugin} from "esbuild";
import {PACKAGE_DIR} from "../../places.js";

const DUCKDB = "@duckdb/duckdb-wasm";
/** Framework asks for this version by number, and gets the installed one. */
const DUCKDB_AS = "1.29.0";
/** Framework's client looks up the version of every library that it names, though no page may use it. */
const NOT_INSTALLED = "0.0.0";
/** A page must hold one copy of each, so a library that imports one gets that one's own bundle. */
const SHARED = /^(apache-arrow|d3|htl|isoformat|react|react-dom|vega|vega-lite)$/;

interface Library {
  name: string;
  dir: string;
  version: string;
}

const manifestOf = (dir: string) => JSON.parse(readFileSync(join(dir, "package.json"), "utf8"));

/** A package's folder, as seen from another. Its `exports` may hide package.json from an ordinary resolve. */
export function installedDir(name: string, from: string = PACKAGE_DIR): string | undefined {
  const candidates = createRequire(join(from, "package.json")).resolve.paths(name) ?? [];
  return candidates.map((modules) => join(modules, name)).find((dir) => existsSync(join(dir, "package.json")));
}

/** The team's copy, unless the workbook's own pages depend on the library. */
function findLibrary(name: string, home: string): Library | undefined {
  const isOurs = name in manifestOf(PACKAGE_DIR).dependencies;
  const dir = (isOurs ? undefined : installedDir(name, home)) ?? installedDir(name);
  return dir ? {name, dir, version: name === DUCKDB ? DUCKDB_AS : manifestOf(dir).version} : undefined;
}

function sharing({name, version}: Library, path: string, home: string): Plugin {
  const folder = posix.dirname(`/${name}@${version}/${path || "_esm.js"}`);
  return {
    name: "sharing",
    setup({onResolve, onLoad}) {
      onResolve({filter: SHARED}, ({path: other, kind, resolveDir}) => {
        const [shared, nearest] = [findLibrary(other, home), installedDir(other, resolveDir)];
        if (!shared || (other === name && !path)) return;
        // A library with a version of its own keeps it, but DuckDB's tables must be those of the page's Arrow.
        if (nearest && manifestOf(nearest).version !== shared.version && name !== DUCKDB) return;
        if (kind === "require-call") return {path: other, namespace: "required"};
        return {path: `./${posix.relative(folder, `/${other}@${shared.version}/_esm.js`)}`, external: true};
      });
      onLoad({filter: /^/, namespace: "required"}, ({path}) => ({
        contents: `export * from "${path}";`,
        resolveDir: home
      }));
    }
  };
}

/** A library, or a path within it, as one ES module. */
async function bundle(library: Library, path: string, home: string): Promise<string> {
  const {name, dir} = library;
  const isFile = statSync(join(dir, path), {throwIfNoEntry: false})?.isFile();
  const mended = name === DUCKDB && !path && fileURLToPath(new URL("duckdb-wasm.ts", import.meta.url));
  const options = {
    ...{absWorkingDir: dir, plugins: [sharing(library, path, home)], write: false, metafile: true, logLevel: "silent"},
    ...{bundle: true, format: "esm", platform: "browser", target: "es2022", minify: true}
  } satisfies BuildOptions;
  const entry = mended || (isFile ? `./${path}` : posix.join(name, path));
  const {outputFiles, metafile} = await build({...options, entryPoints: [entry]});
  const main = Object.values(metafile.outputs)[0]?.entryPoint ?? "";
  if (metafile.inputs[main]?.format !== "cjs") return outputFiles[0]?.text ?? "";
  // CommonJS has only a default export until it has run. One that needs a browser to run keeps only that.
  const exported = await import(pathToFileURL(resolve(dir, main)).href).catch(() => ({}));
  const names = new Set([
    "default",
    ...Object.keys(exported.default ?? {}).filter((key) => /^[a-z_$][\w$]*$/i.test(key))
  ]);
  const contents = `export {${[...names]}} from ${JSON.stringify(`./${main}`)};`;
  return (await build({...options, stdin: {contents, resolveDir: dir}})).outputFiles[0]?.text ?? "";
}

const notInstalled = (wanted: string, home: string): Error =>
  new Error(`A page uses ${wanted}, which is not installed. In ${home}, run: npm install ${wanted}`);

async function serveFile(name: string, version: string, path: string, home: string): Promise<Response> {
  const library = findLibrary(name, home);
  if (library?.version !== version) throw notInstalled(version === NOT_INSTALLED ? name : `${name}@${version}`, home);
  // A bundle names its imports as Framework would, so it is not labelled as JavaScript, for Framework to rewrite.
  if (path.endsWith("+esm")) return new Response(await bundle(library, path.replace(/\/?\+esm$/, ""), home));
  if (name === DUCKDB && path.includes("mvp")) return new Response(""); // 20 MB that no current browser loads
  const file = join(library.dir, path);
  if (!existsSync(file)) throw new Error(`A page uses npm:${name}/${path}, and ${library.dir} has no such file.`);
  return new Response(readFileSync(file), {
    headers: path.endsWith(".js") ? {"content-type": "application/javascript"} : {}
  });
}

/** A `fetch` that answers for npm's registry and for jsDelivr with what is installed for the workbook in `home`. */
export function fetchingInstalled(home: string, download: typeof fetch): typeof fetch {
  return async (resource, options) => {
    const {host, pathname} = new URL(resource instanceof Request ? resource.url : resource);
    const [, name = "", version = "", path = ""] =
      /^(?:\/npm(?=\/.+@))?\/((?:@[^/]+\/)?[^/@]+)(?:@([^/]+))?\/?(.*)$/.exec(decodeURI(pathname)) ?? [];
    if (host === "cdn.jsdelivr.net") return serveFile(name, version, path, home);
    if (host !== "registry.npmjs.org") return download(resource, options);
    const installed = findLibrary(name, home)?.version ?? NOT_INSTALLED;
    if (installed === NOT_INSTALLED && path !== "latest") throw notInstalled(name, home);
    return Response.json({version: installed, versions: {[installed]: {}}});
  };
}
