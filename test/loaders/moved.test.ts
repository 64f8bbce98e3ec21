// exports.txt lists each module that release 0.1 let a team import, and its names. It leaves out the machinery behind
// `figure` and `redraw`, which no guide page, scaffold or example imported. released-loaders.txt does the same for
// loaders/, as of 846ffc6. Neither is ever edited.

import {existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync} from "node:fs";
import {tmpdir} from "node:os";
import {join} from "node:path";
import {build} from "esbuild";
import {expect, onTestFinished, test} from "vitest";
import {$} from "zx";
import {PACKAGE_DIR} from "../support/folders.js";

const read = (path) => readFileSync(join(PACKAGE_DIR, path), "utf8");
const {"./*": _, ...MOVED} = JSON.parse(read("package.json")).exports;
const sourceOf = (path) => join(PACKAGE_DIR, path.replace(/js$/, "ts"));

test.each([
  ["src", "release-0.1/exports.txt"],
  ["loaders", "released-loaders.txt"]
])("every released module of %s is still found, with every name that it had", async (folder, list) => {
  const lines = read(`test/fixtures/${list}`).trim().split("\n");
  const released = lines.map((line) => line.split(" "));
  const today = (path) => sourceOf(MOVED[`./${folder}/${path}`] ?? `${folder}/${path}`);
  const found = released.filter(([path]) => existsSync(today(path)));
  const {metafile} = await build({
    entryPoints: found.map(([path]) => ({in: today(path), out: path.slice(0, -".js".length)})),
    ...{outdir: "out", bundle: true, splitting: true, format: "esm", write: false, metafile: true},
    ...{packages: "external", external: ["npm:*", "observablehq:*", "*/survey/claims.js"]}
  });
  const lost = released.flatMap(([path, ...names]) => {
    const exported = metafile.outputs[`out/${path}`]?.exports;
    return exported ? names.filter((name) => !exported.includes(name)).map((name) => `${name} of ${path}`) : path;
  });
  expect(lost).toEqual([]);
});

test("a moved path leads to a file, and hides none", () => {
  expect(Object.keys(MOVED).filter((path) => existsSync(sourceOf(path)) || !existsSync(sourceOf(MOVED[path])))).toEqual(
    []
  );
});

test("a team's script finds an old path by the package's name, and through its link once that is registered", async () => {
  const home = mkdtempSync(join(tmpdir(), "our team-")); // with no *, which Node would read as part of a pattern
  onTestFinished(() => rmSync(home, {recursive: true}));
  mkdirSync(join(home, "node_modules"));
  symlinkSync(PACKAGE_DIR, join(home, "node_modules/kernel-workbook"));
  symlinkSync(join(PACKAGE_DIR, "src/core"), join(home, "core"));
  const run = (loader, from) => {
    const script = `import {atLeast} from "${from}/claims.js"; import {listOf} from "${from}/format.js";`;
    writeFileSync(join(home, "script.mts"), `${script} console.log(typeof atLeast, typeof listOf);`);
    return $({cwd: home, quiet: true})`${process.execPath} --import ${loader} script.mts`.text();
  };
  const tsx = join(PACKAGE_DIR, "node_modules/tsx/dist/loader.mjs");
  expect(await run(tsx, "kernel-workbook/src/core")).toBe("function function\n");
  expect(await run("kernel-workbook/loaders/register.js", "./core")).toBe("function function\n");
  await expect(run("kernel-workbook/loaders/register.js", "./core/lost")).rejects.toThrow("core/lost/claims.js");
});
