import {spawn} from "node:child_process";
import {once} from "node:events";
import {readFileSync, writeFileSync} from "node:fs";
import {createServer} from "node:http";
import {join} from "node:path";
import {afterEach, expect, onTestFinished, test, vi} from "vitest";
import {freePort} from "../../../loaders/ports.js";
import {FailureError} from "../../../src/core/errors.js";
import {isRunning} from "../../support/command.js";
import {MOCK, servingWorkbook, valuesOf} from "../../support/serving-workbook.js";

afterEach(() => vi.unstubAllEnvs());

const until = (check) => vi.waitFor(check, {timeout: 60_000, interval: 10});

test.each([
  ["exits", {}, /died: its command exited with status 3/],
  ["loads", {readyTimeoutS: 2}, /was not ready after 2 s/],
  ["dies", {}, /died: its command exited with status 4/],
  ["hangs", {hangTimeoutS: 1.5}, /hung: a request got no text for 1.5 s/]
])("a server that %s is reported with the end of its log, and ended", async (FAULT, limits, message) => {
  vi.stubEnv("OPENAI_API_KEY", "sk-very-secret");
  const {capture, said, seen, stored} = servingWorkbook({a: {FAULT, CHILD: FAULT === "hangs" ? "1" : ""}}, limits);
  await expect(capture()).rejects.toThrow(FailureError);
  expect(said()).toMatch(message);
  expect(said()).toContain("  | loading weights with the key (hidden)\n  | mock: last words");
  expect(seen("start").flatMap(({pid, child}) => [pid, child].filter(isRunning))).toEqual([]);
  expect(await stored()).toEqual([]);
});

test("after a death the other variant goes on, and --resume makes only the missing starts", async () => {
  vi.stubEnv("FAULT", "dies");
  vi.stubEnv("FAULT_AT", "3");
  const {capture, seen, serving, stored} = servingWorkbook({a: {}, b: {}}, {replicates: 2});
  await expect(capture()).rejects.toThrow(/3 finished starts can be kept.*workbook capture knob --resume/);
  await capture({variants: ["a"], quick: true, scratch: true}); // a look in between loses nothing
  serving.readyTimeoutS = 90;
  const run = await capture({resume: true});
  expect(
    seen("start")
      .map(({variant}) => variant)
      .join("")
  ).toBe("abbaab");
  expect(["a", "b"].map((variant) => valuesOf(run, "output_tokens_per_s", variant).length)).toEqual([2, 2]);
  expect(await stored()).toHaveLength(1);
});

test("an interruption stops the server and its children; a resumed capture redoes a variant that changed", async () => {
  const {capture, seen, serving} = servingWorkbook({a: {}, b: {}, c: {CHILD: "1", FAULT: "hangs", FAULT_AT: "3"}});
  const controller = new AbortController();
  const captured = capture({}, controller.signal).catch((error) => error);
  await until(() => expect(seen("load").filter(({variant}) => variant === "c").length).toBeGreaterThan(3));
  const {pid, child} = seen("start")[2];
  expect([pid, child].map(isRunning)).toEqual([true, true]);
  controller.abort();
  expect((await captured).message).toMatch(/^Interrupted.*2 finished starts/s);
  expect([pid, child].map(isRunning)).toEqual([false, false]);

  serving.variants.b.env.CHUNK_MS = "1";
  await capture({resume: true});
  expect(
    seen("start")
      .map(({variant}) => variant)
      .join("")
  ).toBe("abcbc");
});

async function listening(status) {
  const server = createServer((_, response) => response.writeHead(status).end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  return server;
}

test.each([
  [200, {}, /already answering/],
  [503, {}, /already answering/],
  [200, {stop: ["true"], readyTimeoutS: 0.5}, /still answers after serving.stop/]
])("a server that answered %i before our start, with %j, is never measured", async (status, overrides, message) => {
  const url = `http://127.0.0.1:${(await listening(status)).address().port}`;
  const {capture, seen} = servingWorkbook(undefined, {url, ...overrides});
  await expect(capture()).rejects.toThrow(message);
  expect(seen("start")).toEqual([]);
});

test("a start that returns is waited for, and the old server is stopped first", async () => {
  const port = await freePort();
  const {capture, seen, home, MOCK_LOG} = servingWorkbook(
    {a: {PER_CHUNK: "2"}},
    {
      start: ["sh", "-c", '(sleep 0.2; exec setsid "$@") > /dev/null 2>&1 & echo $! > pid', "sh", ...MOCK],
      stop: ["sh", "-c", "sleep 0.1 && kill $(cat pid) &"],
      url: `http://127.0.0.1:${port}/v1/`
    }
  );
  const old = spawn(MOCK[0], MOCK.slice(1), {env: {PORT: port, MOCK_LOG, WORKBOOK_VARIANT: "old"}, stdio: "ignore"});
  onTestFinished(() => old.kill());
  writeFileSync(join(home, "pid"), `${old.pid}`);
  await until(() => fetch(`http://127.0.0.1:${port}/health`));

  expect(valuesOf(await capture(), "completed")).toEqual([8]);
  expect(new Set(seen("load").map(({variant}) => variant))).toEqual(new Set(["a"]));
  expect([old.pid, readFileSync(join(home, "pid"), "utf8").trim()].filter(isRunning)).toEqual([]);
});
