// Asked for `x.js`, Framework searches the folder before it tries `x.ts`, at every import, and then compiles that twice.

import {existsSync} from "node:fs";
import {readdir, readFile, writeFile} from "node:fs/promises";
import {join} from "node:path";
import {transform} from "esbuild";
import pLimit from "p-limit";

const OPEN_FILES = 32;
/** Framework's own settings. */
const OPTIONS = {loader: "ts", tsconfigRaw: '{"compilerOptions": {"verbatimModuleSyntax": true}}'} as const;

/** A second extension makes a file a data loader or a declaration, and a parameter makes it many modules. */
const isModule = (path: string): boolean => /(^|\/)[^./[]+\.ts$/.test(path);

/** Writes each TypeScript module's JavaScript beside it. One that does not compile is left for Framework to report. */
export async function compileAhead(root: string): Promise<void> {
  const compile = async (source: string): Promise<void> => {
    const target = source.replace(/ts$/, "js");
    if (existsSync(target)) return;
    const compiled = await transform(await readFile(source, "utf8"), OPTIONS).catch(() => undefined);
    if (compiled) await writeFile(target, compiled.code);
  };
  const modules = (await readdir(root, {recursive: true})).filter(isModule);
  const limit = pLimit(OPEN_FILES);
  await Promise.all(modules.map((path) => limit(compile, join(root, path))));
}
