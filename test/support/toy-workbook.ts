// A workbook of two toy findings, on a host whose compiler, GPU and profiler are the stand-ins in fake-gpu/.

import {mkdirSync, readFileSync, writeFileSync} from "node:fs";
import {dirname, join} from "node:path";
import {pathToFileURL} from "node:url";
import {vi} from "vitest";
import {localHost} from "../../loaders/capture/hosts/local-host.js";
import {silentLog} from "./command.js";
import {PACKAGE_DIR, placesIn, testFolder} from "./folders.js";

export const IDLE_GPU = "0, GPU-aaaa, 9.0, 580.1, 0, Test GPU";

const core = (name) => JSON.stringify(pathToFileURL(join(PACKAGE_DIR, `src/core/${name}.ts`)).href);

const definition = (slug, order, sizes) => `
import {speedup} from ${core("runs/cells")};
import {atLeast, fromRounds} from ${core("claims/claims")};
const jobs = [{variant: "slow"}, {variant: "fast", settings: {unroll: 4}, profile: true}];
const sizes = ${JSON.stringify(sizes)};
const gain = (run, size) => speedup(run, {of: {variant: "fast", where: {size}}, over: {variant: "slow", where: {size}}});
export default {
  slug: "${slug}", title: "Toy ${slug}", order: ${order},
  experiment: {
    sources: ["${slug}/toy.cu"], excerpts: ["heart"], sanitize: true, replicates: 1,
    gate: [{name: "tiny", params: {size: 1}, jobs, small: true}],
    sweep: sizes.map((size, i) => ({params: {size}, jobs, quick: i === 0}))
  },
  claims: [{id: "fast-is-faster", says: "Fast is faster.", quantity: "speed-up", unit: "×", bound: atLeast(1.1),
    measured: (run) => sizes.map((size) => fromRounds(String(size), gain(run, size)))}],
  conclusion: () => "A toy."
};`;

export const TOY_KERNEL = '#include "toy.h"\n// [excerpt: heart]\nextern "C" __global__ void toy_fast() {}\n// [end]\n';

export function toyWorkbook(overrides = {}) {
  const home = testFolder();
  const write = (path, text) => {
    mkdirSync(dirname(join(home, path)), {recursive: true});
    writeFileSync(join(home, path), text);
  };
  write("package.json", '{"type": "module"}');
  write("calls.log", "");
  for (const [slug, order, sizes] of [
    ["first", 1, [1, 3]],
    ["second", 2, [1, 2]]
  ]) {
    write(`src/findings/${slug}.ts`, definition(slug, order, sizes));
    write(`kernels/${slug}/toy.cu`, TOY_KERNEL);
    write(`kernels/${slug}/toy.h`, "// a header\n");
  }
  const places = placesIn(home);
  const env = {
    PATH: `${join(PACKAGE_DIR, "test/support/fake-gpu")}:${process.env.PATH}`,
    WORKBOOK_ROOT: places.siteRoot,
    WORKBOOK_DATA: places.dataDir,
    WORKBOOK_CACHE: join(home, "cache"),
    WORKBOOK_LOCKS: home, // every test's fake GPUs have the same UUIDs
    WORKBOOK_COMMIT: "",
    FAKE_LOG: join(home, "calls.log"),
    FAKE_GPUS: IDLE_GPU,
    ...overrides
  };
  return {home, places, env, write, calls: () => readFileSync(env.FAKE_LOG, "utf8").split("\n")};
}

/** For a capture in this process. It stubs the workbook's variables, which the test file has to unstub. */
export function contextOf({env, places}, variables = {}) {
  for (const [name, value] of Object.entries({...env, ...variables})) vi.stubEnv(name, value);
  return {places, host: localHost(), log: silentLog()};
}

export function withoutNvcc({host, ...context}) {
  const run = (command, options) => host.run(command[0] === "nvcc" ? ["false"] : command, options);
  return {...context, host: {...host, run}};
}
