import {mkdtempSync, readdirSync, readFileSync, rmSync, statSync} from "node:fs";
import {tmpdir} from "node:os";
import {join, resolve} from "node:path";
import {fileURLToPath} from "node:url";
import {onTestFinished} from "vitest";

export const PACKAGE_DIR = fileURLToPath(new URL("../..", import.meta.url));

/** A new folder that lasts as long as the test. Its name would trip a careless shell, glob or SQL string. */
export function testFolder() {
  const folder = mkdtempSync(join(tmpdir(), "it's a [test] $HOME *-"));
  onTestFinished(() => rmSync(folder, {recursive: true, force: true}));
  return folder;
}

export const placesIn = (home) => ({
  packageDir: resolve(PACKAGE_DIR),
  siteRoot: join(home, "src"),
  dataDir: join(home, "data")
});

/** Every file below a folder, with its content. */
export function contentsOf(folder) {
  const files = readdirSync(folder, {recursive: true}).filter((path) => statSync(join(folder, path)).isFile());
  return Object.fromEntries(files.map((path) => [path, readFileSync(join(folder, path), "base64")]));
}
