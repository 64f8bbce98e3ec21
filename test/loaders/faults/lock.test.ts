import {spawnSync} from "node:child_process";
import {existsSync, mkdirSync, readdirSync, utimesSync} from "node:fs";
import {basename, join} from "node:path";
import {setTimeout as sleep} from "node:timers/promises";
import {expect, test} from "vitest";
import {takeLock} from "../../../loaders/lock.js";
import {makeOwnedFolder, ownedName} from "../../../loaders/owner.js";
import {testFolder} from "../../support/folders.js";

const withPart = (index, value) => ownedName().split("-").with(index, value).join("-");
const ofEndedProcess = () => withPart(1, spawnSync("true").pid);
const ofOtherMachine = () => withPart(0, "00000000");

function heldBy(entry, secondsAgo) {
  const lock = join(testFolder(), "lock");
  mkdirSync(join(lock, entry), {recursive: true});
  const touched = Date.now() / 1000 - secondsAgo;
  utimesSync(join(lock, entry), touched, touched);
  return lock;
}

async function waits(lock) {
  const stop = new AbortController();
  await takeLock(lock, {signal: stop.signal, onWait: () => stop.abort()}).then(
    ({release}) => release(),
    (error) => expect(error.message).toContain("Interrupted")
  );
  return stop.signal.aborted;
}

test("a lock is taken over from a process that has ended, and from another machine once it is silent", async () => {
  expect(await waits(heldBy(ofEndedProcess(), 0))).toBe(false);
  expect(await waits(heldBy(ofOtherMachine(), 0))).toBe(true);
  expect(await waits(heldBy(ofOtherMachine(), 60))).toBe(false);
  expect(await waits(heldBy(".", 0))).toBe(false); // as release 0.1.0 left it
});

test("a holder that is only stopped keeps its lock, and a new process with its id does not", async ({skip}) => {
  skip(!existsSync("/proc/self/stat"), "there is no /proc to tell when a process started");
  expect(await waits(heldBy(ownedName(), 3600))).toBe(true);
  expect(await waits(heldBy(withPart(2, 1), 0))).toBe(false);
});

test("of many that find a killed holder at once, one takes over at a time", async () => {
  const lock = heldBy(ofEndedProcess(), 0);
  const events = [];
  const contend = async () => {
    const {release} = await takeLock(lock, {onWait() {}, recover: async () => events.push("recover")});
    events.push("in");
    await sleep(20);
    events.push("out");
    await release();
  };
  await Promise.all(Array.from({length: 8}, contend));
  expect(events.join(" ")).toBe(`recover${" in out".repeat(8)}`);
  expect(existsSync(lock)).toBe(false);
});

test("making a temporary folder clears those of ended processes, and no others", async () => {
  const parent = testFolder();
  const kept = [`stage-${ownedName()}`, `stage-${ofOtherMachine()}`, "stage-mine", `other-${ofEndedProcess()}`];
  for (const name of [...kept, `stage-${ofEndedProcess()}`]) mkdirSync(join(parent, name));
  const made = await makeOwnedFolder(parent, "stage-");
  expect(readdirSync(parent).sort()).toEqual([...kept, basename(made)].sort());
});
