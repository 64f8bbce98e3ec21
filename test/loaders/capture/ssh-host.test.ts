import {spawn} from "node:child_process";
import {randomBytes} from "node:crypto";
import {existsSync, readdirSync, readFileSync} from "node:fs";
import {join} from "node:path";
import {afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi} from "vitest";
import {captureAnew} from "../../../loaders/capture/fresh.js";
import {Interrupted} from "../../../loaders/capture/hosts/host.js";
import {hostOpener} from "../../../loaders/capture/hosts/open.js";
import {sshHost} from "../../../loaders/capture/hosts/ssh-host.js";
import {loadFindings} from "../../../loaders/findings.js";
import {listRuns} from "../../../loaders/store/read.js";
import {againstChanges} from "../../../src/core/compare/against.js";
import {InputError} from "../../../src/core/errors.js";
import {isRunning, silentLog, workbook} from "../../support/command.js";
import {commandWorkbook, SOUND} from "../../support/command-workbook.js";
import {PACKAGE_DIR} from "../../support/folders.js";
import {startSshd, whyNoSshd} from "../../support/sshd.js";
import {BENCH, teamWorkbook} from "../../support/team-repo.js";
import {IDLE_GPU, toyWorkbook} from "../../support/toy-workbook.js";

const reason = whyNoSshd();
const ODD = `-o it's "odd"; $(touch planted) \`touch planted\` * \\ é\nsecond line`;
let server = null;

beforeAll(async () => {
  if (reason) return;
  const tools = `${join(PACKAGE_DIR, "test/support/fake-gpu")}:${process.env.PATH}`;
  server = await startSshd({PATH: tools, FAKE_LOG: "/dev/null", FAKE_GPUS: IDLE_GPU});
  vi.stubEnv("PATH", server.path);
});
beforeEach(({skip}) => skip(Boolean(reason), reason));
afterAll(() => {
  vi.unstubAllEnvs();
  server?.stop();
});

async function open(signal) {
  const host = await sshHost("gpu-box", signal);
  onTestFinished(host.close);
  return host;
}

/** A command that starts a child, prints the child's id, and waits for it. */
const PARENT = ["sh", "-c", "sleep 100 & echo $!; wait"];
const expectEnded = (pid) => expect.poll(() => isRunning(Number(pid)), {timeout: 30_000}).toBe(false);

test("capture --host runs a command there, over one connection, and stores the run here", async () => {
  const {env, places} = commandWorkbook(['test -n "$SSH_CONNECTION" || exit 9', ...SOUND], {file: `own/${ODD}.sh`});
  const before = server.connections();
  const {status, stderr} = await workbook(["capture", "own", "--host", "gpu-box"], {...env, PATH: server.path});
  expect(status, stderr).toBe(0);
  expect(await listRuns(places.dataDir, silentLog())).toMatchObject([{experiment: "own", gpu: "Test CPU"}]);
  expect(server.connections() - before).toBe(1);
  expect(readdirSync(join(server.cache, "scratch"))).toEqual([]);
});

test("another repository's kernels go there at two revisions, and take one GPU lock between two jobs", async () => {
  const {repo, finding, context} = teamWorkbook({PATH: server.path});
  const bench = `${BENCH}\ntest -n "$SSH_CONNECTION" && mkdir "$HOME/alone" && sleep 0.1 && rmdir "$HOME/alone"`;
  repo.commit("Only there", {"bench/run.sh": bench});
  repo.write({"kernels/fast/ns": "echo 500"});
  const openAnother = hostOpener({host: "gpu-box"}, context.log);
  const findings = ["theirs", "too"].map((slug) => ({...finding({replicates: 1}), slug}));
  const runs = await captureAnew({...context, host: await open(), openAnother}, findings, {against: "HEAD", jobs: 2});
  expect(runs.map((run) => againstChanges(run)[0])).toMatchObject(Array(2).fill({old_ns: 1009.5, new_ns: 509.5}));
});

test("files, arguments and variables arrive as they are", async () => {
  const host = await open();
  const bytes = randomBytes(300_000);
  await host.put(`${ODD}/${ODD}`, bytes);
  expect(readFileSync(join(server.cache, ODD, ODD)).equals(bytes)).toBe(true);
  expect(bytes.equals(await host.get(`${ODD}/${ODD}`))).toBe(true);
  expect(await host.get("absent")).toBeUndefined();
  const show = ["sh", "-c", 'printf "%s|" "$ODD" "$@" *; printf oops >&2', "sh", ODD, ""];
  expect(await host.run(show, {cwd: ODD, env: {ODD}})).toMatchObject({
    ...{ok: true, stdout: `${ODD}|${ODD}||${ODD}|`, stderr: "oops"}
  });
  expect(readdirSync(server.folder, {recursive: true}).filter((path) => path.endsWith("/planted"))).toEqual([]);
});

test("a command's own failures are told apart, 255 among them, with more at once than sshd has sessions", async () => {
  const host = await open();
  const before = server.connections();
  const failing = [["no-such-program"], ["sh", "-c", "exit 255"], ["sh", "-c", "ulimit -c 0; kill -SEGV $$"]];
  const commands = [...failing, ...Array(14).fill(["sleep", "0.2"])];
  const outcomes = await Promise.all(commands.map((command) => host.run(command)));
  expect(outcomes.map(({status, signal}) => signal ?? status)).toEqual([127, 255, "SIGSEGV", ...Array(14).fill(0)]);
  expect(server.connections()).toBe(before);
});

test("a hang ends the command and its children, and the host goes on", async () => {
  const host = await open();
  const {hung, ok, stdout} = await host.run(PARENT, {silenceMs: 1500});
  expect({hung, ok}).toEqual({hung: true, ok: false});
  await expectEnded(stdout);
  expect((await host.run(["true"])).ok).toBe(true);
});

test.each([
  ["an interruption", (stop) => stop.abort(), Interrupted],
  ["a lost connection", () => server.cut(), /Lost the connection to gpu-box/],
  ["a line that is refused", () => JSON.parse("{"), SyntaxError]
])("%s ends the command and its children", async (_, act, failure) => {
  const stop = new AbortController();
  const host = await open(stop.signal);
  let child = "";
  const onLine = (line) => {
    child = line;
    act(stop);
  };
  await expect(host.run(PARENT, {onLine})).rejects.toThrow(failure);
  await expectEnded(child);
});

test.each(["nvcc", "nvidia-smi", "ncu"])(
  "a connection lost at %s is named as that, and stores nothing",
  async (tool) => {
    const {places} = toyWorkbook();
    const remote = await open();
    const run = (command, options) => {
      if (command[0] === tool) server.cut();
      return remote.run(command, options);
    };
    const context = {places, host: {...remote, run}, log: silentLog()};
    const capture = captureAnew(context, await loadFindings(places, ["first"]), {variants: ["fast"]});
    await expect(capture).rejects.toThrow(/^Lost the connection to gpu-box/);
    expect(await listRuns(places.dataDir, silentLog())).toEqual([]);
  }
);

test("a shared connection that the user has open is used, and left open", async () => {
  // The config gives this name no key, so only that connection can serve.
  const theirs = spawn("ssh", ["-MN", "-o", "RemoteCommand=none", "-i", join(server.folder, "user"), "shared"]);
  onTestFinished(() => theirs.kill());
  await expect.poll(() => existsSync(join(server.folder, "shared")), {timeout: 30_000}).toBe(true);
  for (const word of ["first", "second"]) {
    const host = await sshHost("shared");
    expect((await host.run(["echo", word]).finally(host.close)).stdout).toBe(`${word}\n`);
  }
});

test("a refused key is told in ssh's words", async () => {
  await expect(sshHost("no-key")).rejects.toThrow(/^Could not connect to no-key: .*Permission denied/s);
});

test.each(["-oProxyCommand=true", "me@-V", "ssh://-V", "gpu-box;true", "$(true)", "gpu box", "a\nb", ""])(
  "%j is no host name",
  (name) => expect(sshHost(name)).rejects.toThrow(InputError)
);
