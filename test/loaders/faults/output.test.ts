import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync
} from "node:fs";
import {dirname, join} from "node:path";
import {expect, test, vi} from "vitest";
import {publishSite} from "../../../loaders/site/publish.js";
import {InputError} from "../../../src/core/errors.js";
import {silentLog, workbook} from "../../support/command.js";
import {contentsOf, testFolder} from "../../support/folders.js";
import {toyWorkbook} from "../../support/toy-workbook.js";
import {siteOf} from "./site-of.js";

function setUp() {
  const [folder, log] = [testFolder(), silentLog()];
  const at = (path) => join(folder, path);
  const write = (path, text = "mine") => {
    mkdirSync(dirname(at(path)), {recursive: true});
    writeFileSync(at(path), text);
  };
  const publish = (render, {out = "site", signal} = {}) =>
    publishSite({out: at(out), dataDir: at("data"), signal}, log, render);
  return {folder, log, at, write, publish, shown: () => readFileSync(at("site/index.html"), "utf8")};
}

test.each(["CNAME", ".git/HEAD", "findings/notes.html", "findings/drafts/one.html"])(
  "%s, added to a built site before or during a build, is named and kept",
  async (path) => {
    const {folder, write, publish, shown} = setUp();
    await publish(siteOf("old"));
    const addMeanwhile = (site) => siteOf("new")(site).then(() => write(`site/${path}`));
    const named = `it holds ${path.replace(/\/(HEAD|one.html)/, "")},`;
    await expect(publish(addMeanwhile)).rejects.toThrow(named);
    const before = contentsOf(folder);
    await expect(publish(siteOf("new"))).rejects.toThrow(named);
    expect([contentsOf(folder), shown(), before[`site/${path}`]]).toEqual([before, "old", btoa("mine")]);
  }
);

test("a site of release 0.1.0, which listed only its top level, is replaced unless a file was added", async () => {
  const {at, write, publish, shown} = setUp();
  for (const out of ["site", "added"]) {
    await siteOf("old")(at(out));
    write(`${out}/.workbook-site`, "findings\nindex.html");
  }
  write("added/findings/notes.html");
  utimesSync(at("added/findings/notes.html"), 4e9, 4e9);
  await expect(publish(siteOf("new"), {out: "added"})).rejects.toThrow("it holds findings/notes.html");
  await publish(siteOf("new"));
  expect(shown()).toBe("new");
});

test.each([".", "notes", "notes/a.txt", "notes/a.txt/site", "link", "loop", "data", "data/runs", "data/runs/site"])(
  "--out %s is refused, and nothing changes",
  async (out) => {
    const {folder, at, write, publish} = setUp();
    write("notes/a.txt");
    mkdirSync(at("data/runs"), {recursive: true});
    symlinkSync("notes", at("link"));
    symlinkSync("loop", at("loop"));
    const listing = () => [".", "notes", "data", "data/runs"].map((path) => readdirSync(join(folder, path)));
    const before = listing();
    await expect(publish(siteOf("new"), {out})).rejects.toThrow(InputError);
    expect(listing()).toEqual(before);
  }
);

test("a link to a folder that is yet to be made is followed, and a private folder stays private", async () => {
  const {at, publish} = setUp();
  symlinkSync("www/site", at("link"));
  await publish(siteOf("new"), {out: "link"});
  expect(existsSync(at("www/site/index.html"))).toBe(true);
  mkdirSync(at("site"), {mode: 0o700});
  await publish(siteOf("new"));
  expect(statSync(at("site")).mode & 0o777).toBe(0o700);
});

test("the command refuses a folder before it captures anything", async () => {
  const {home, env, calls} = toyWorkbook();
  const {status, stderr} = await workbook(["build", "--out", join(home, "kernels")], env);
  expect([status, stderr, calls()]).toEqual([2, expect.stringContaining("it holds first"), [""]]);
});

test("after Ctrl-C, whatever was rendered is not published", async () => {
  const {folder, publish, shown} = setUp();
  await publish(siteOf("old"));
  const stop = new AbortController();
  const interrupted = (site) => siteOf("new")(site).then(() => stop.abort());
  await expect(publish(interrupted, {signal: stop.signal})).rejects.toThrow("Interrupted");
  expect([shown(), readdirSync(folder)]).toEqual(["old", ["site"]]);
});

test("two builds of one folder take turns, so the later one's site stands", async () => {
  const {folder, log, publish, shown} = setUp();
  let second = Promise.resolve();
  await publish(async (site) => {
    second = publish(siteOf("second"));
    await vi.waitUntil(() => log.lines.join().includes("Waiting for another build"), {timeout: 60_000});
    await siteOf("first")(site);
  });
  await second;
  expect([shown(), readdirSync(folder)]).toEqual(["second", ["site"]]);
});
