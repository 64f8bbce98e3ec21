// Really full and really read-only disks, which hold for root too. Each is mounted where only its own command sees it.

import {spawnSync} from "node:child_process";
import {mkdirSync} from "node:fs";
import {join} from "node:path";
import {expect, test} from "vitest";
import {PACKAGE_DIR} from "../../support/folders.js";
import {fixturePath} from "../../support/imports.js";
import {toyWorkbook} from "../../support/toy-workbook.js";

const PRELUDE = `exec 2>&1; mount -t tmpfs -o size=256k disk disk || exit
workbook() { "$NODE" "$WORKBOOK" "$@"; echo "status $?"; }`;

/** Runs a script in a toy workbook whose folder `disk` is a small disk of its own. Gives what it printed. */
function onSmallDisk({skip}, script) {
  const {home, env} = toyWorkbook();
  mkdirSync(join(home, "disk"));
  const paths = {
    ...{NODE: process.execPath, WORKBOOK: join(PACKAGE_DIR, "loaders/cli/workbook.js")},
    ...{STORED: join(PACKAGE_DIR, "test/fixtures/format-1"), LOG: fixturePath("ptxas.log")}
  };
  const options = {cwd: home, env: {...process.env, ...env, ...paths}, encoding: "utf8"};
  const run = (text) => spawnSync("unshare", ["-rm", "sh", "-c", `${PRELUDE}\n${text}`], options);
  skip(run("true").status !== 0, "this system does not let `unshare -rm` mount a disk for one command");
  const {stdout} = run(`cp -r "$STORED/." disk\n${script}\ndiff -r "$STORED" disk && echo unchanged`);
  expect(stdout).not.toMatch(/^\s+at /m);
  return stdout.trim().split("\n");
}

const line = (pattern) => expect.stringMatching(pattern);

test("on a full disk each command says so, and the stored runs stay as they were", (context) => {
  const script = `cat /dev/zero >disk/filler 2>/dev/null
    workbook import "$LOG" --data disk
    WORKBOOK_CACHE=$PWD/disk/cache workbook capture first --scratch
    "$NODE" "$WORKBOOK" waves --sms 1 --batch 1 --head-groups 1 --target-ctas 1 >disk/printed; echo "status $?"
    workbook init disk/team && rmdir disk/team
    rm -r disk/filler disk/cache disk/printed`;
  expect(onSmallDisk(context, script)).toEqual([
    ...[line(/the run could not be stored \(ENOSPC.*No other run was touched/), "status 1"],
    ...["first: capturing on Test GPU.", line(/cache: it cannot be written \(ENOSPC.*Set WORKBOOK_CACHE/), "status 1"],
    ...[line(/The output could not be written \(ENOSPC/), "status 1"],
    ...[line(/workbook.json: it cannot be written \(ENOSPC/), "status 2"],
    "unchanged"
  ]);
});

test("on a read-only disk a writer is refused before any work, and a build goes on to the site", (context) => {
  // Without its kernels, the last build stops before it starts Framework.
  const script = `mount -o remount,ro,bind disk
    workbook capture --data disk
    workbook build --out disk/site
    rm -r kernels
    workbook build --data disk`;
  expect(onSmallDisk(context, script)).toEqual([
    ...[line(/disk: it cannot be written \(EROFS/), "status 1"],
    ...[line(/site: nothing can be written beside it \(EROFS/), "status 2"],
    line(/^Capture skipped: .*EROFS.*Using the stored runs/),
    ...[line(/no such file/), "status 2"],
    "unchanged"
  ]);
});
