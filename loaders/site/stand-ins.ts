// A build parses each library three times, only to find its imports and rename them. So it is given stand-ins that hold
// the imports alone, and the libraries take their places afterwards.

import {createHash} from "node:crypto";
import {cp, readdir, readFile, writeFile} from "node:fs/promises";
import {join} from "node:path";
import {unlessMissing} from "../store/read.js";

/** How one bundle names another. */
const SHARED = /"[./]+[^"\s]+\/_esm\.js"/g;
/** The hash is there because Framework names a file for its content. */
const LABEL = /^\/\/ stands in for (.+) [0-9a-f]{64}\n/;

const sharedBy = (code: string): string[] => [...new Set(code.match(SHARED))];

async function scriptsIn(folder: string): Promise<string[]> {
  const entries = (await unlessMissing(folder, (path) => readdir(path, {recursive: true}))) ?? [];
  return entries.filter((path) => /\/.+\.js$/.test(path));
}

export async function copyAsStandIns(libraries: string, copy: string): Promise<void> {
  await cp(libraries, copy, {recursive: true});
  for (const path of await scriptsIn(libraries)) {
    const code = await readFile(join(libraries, path), "utf8");
    const label = `// stands in for ${path} ${createHash("sha256").update(code).digest("hex")}\n`;
    await writeFile(
      join(copy, path),
      label +
        sharedBy(code)
          .map((name) => `import ${name};\n`)
          .join("")
    );
  }
}

/** Each library gets the names that Framework gave to its stand-in's imports. */
export async function replaceStandIns(built: string, libraries: string): Promise<void> {
  for (const path of await scriptsIn(built)) {
    const standIn = await readFile(join(built, path), "utf8");
    const original = LABEL.exec(standIn)?.[1];
    if (!original) continue;
    const code = await readFile(join(libraries, original), "utf8");
    const [names, renamed] = [sharedBy(code), standIn.match(/(?<=^import ).+(?=;$)/gm) ?? []];
    await writeFile(
      join(built, path),
      code.replace(SHARED, (name) => renamed[names.indexOf(name)] as string)
    );
  }
}
