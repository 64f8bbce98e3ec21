// Does one job, and meets a fault at its Nth change to the disk. Usage: JOB FOLDER kill|ENOSPC N.

import fs from "node:fs";
import {syncBuiltinESMExports} from "node:module";
import {join} from "node:path";
import {importFile} from "../../../loaders/import/import-file.js";
import {streamLog} from "../../../loaders/log.js";
import {publishSite} from "../../../loaders/site/publish.js";
import {ExpectedError} from "../../../src/core/errors.js";
import {siteOf} from "./site-of.js";

const [job, folder, fault, at] = process.argv.slice(2);
const FILLING = ["mkdir", "mkdtemp", "writeFile", "rename", "renameSync"];
let changes = 0;

for (const name of fault === "kill" ? [...FILLING, "rm", "rmdir"] : FILLING) {
  const owner = name.endsWith("Sync") ? fs : fs.promises;
  const real = owner[name];
  owner[name] = (path, ...rest) => {
    if (++changes !== Number(at)) return real(path, ...rest);
    if (name === "writeFile") fs.writeFileSync(path, rest[0].slice(0, rest[0].length >> 1));
    fs.writeSync(1, name);
    if (fault === "kill") process.kill(process.pid, "SIGKILL");
    const error = Object.assign(new Error("ENOSPC: no space left on device"), {code: fault, syscall: name});
    if (owner === fs) throw error;
    return Promise.reject(error);
  };
}
syncBuiltinESMExports();

const dataDir = join(folder, "data");
try {
  if (job === "import") await importFile(dataDir, join(folder, "new.csv"), {unit: "ms"}, streamLog());
  else await publishSite({out: join(folder, "site"), dataDir}, streamLog(), siteOf("new"));
} catch (error) {
  if (!(error instanceof ExpectedError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
