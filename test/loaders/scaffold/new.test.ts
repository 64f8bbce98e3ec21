import {execFile} from "node:child_process";
import {mkdirSync, readFileSync, symlinkSync, writeFileSync} from "node:fs";
import {join} from "node:path";
import {promisify} from "node:util";
import {expect, test} from "vitest";
import {which} from "zx";
import {COMPILE_FLAGS} from "../../../loaders/capture/method.js";
import {excerptsOf, readSources} from "../../../loaders/capture/sources/sources.js";
import {loadFindings} from "../../../loaders/findings.js";
import {newFinding} from "../../../loaders/scaffold/finding.js";
import {initWorkbook} from "../../../loaders/scaffold/workbook.js";
import {assembleRun, emptyEvidence} from "../../../loaders/store/write.js";
import {judgeAll} from "../../../src/core/claims/claims.js";
import {InputError} from "../../../src/core/errors.js";
import {encodeParams} from "../../../src/core/runs/params.js";
import {workbook} from "../../support/command.js";
import {contentsOf, PACKAGE_DIR, testFolder} from "../../support/folders.js";
import {newWorkbook} from "../../support/new-workbook.js";

const packageDir = join(PACKAGE_DIR, ".");

/** Made-up times for the whole sweep, in which the second job takes `share` of the first one's time. */
function runOf({slug, experiment}, share) {
  const measurements = experiment.sweep.flatMap(({params, jobs}) =>
    jobs.flatMap(({variant, settings}, job) =>
      Array.from({length: 20}, (_, sample) => ({
        ...{experiment: slug, name: variant, variant, params: encodeParams({...params, ...settings}), sample},
        ...{metric: "duration", value: (1000 + sample) * (job === 0 ? 1 : share), unit: "ns"}
      }))
    )
  );
  const details = {kind: "measured", gpu: "Test GPU", experiment: slug, created_at: "2002-01-01T00:00:00Z"};
  return assembleRun(details, {...emptyEvidence(), measurements});
}

test.each(["cuda", "python"])("a new %s finding adds files only, and its verdict follows the run", async (language) => {
  const {home, places} = await newWorkbook();
  const before = contentsOf(home);
  const files = await newFinding(places, "my-idea", language);
  expect(contentsOf(home)).toMatchObject(before);
  for (const file of files) expect(readFileSync(file, "utf8")).not.toMatch(/\{\{\w+\}\}/);

  const [finding] = await loadFindings(places);
  expect(excerptsOf(finding.experiment, (await readSources(places, finding)).files)).toHaveLength(1);
  const conclusion = (run) => finding.conclusion(judgeAll(finding.claims, [], run));
  expect(conclusion(runOf(finding, 0.5))).toMatch(/is 2(\.0+)?×, so the claim holds/);
  expect(conclusion(runOf(finding, 1))).toMatch(/the claim fails/);
  expect(conclusion(undefined)).toMatch(/does not time/);
});

test("the new kernels compile with no warning", async ({skip}) => {
  skip(!which.sync("nvcc", {nothrow: true}), "nvcc is not installed");
  const {home, places} = await newWorkbook();
  await newFinding(places, "my-idea", "cuda");
  symlinkSync(join(packageDir, "kernels/harness"), join(home, "kernels/harness"));
  // As one unit, so that CUDA's headers are read once. Each file has its own kThreads.
  const [{experiment}] = await loadFindings(places);
  const unit = experiment.sources.map(
    (file, i) => `#define kThreads kThreads${i}\n#include "${file}"\n#undef kThreads`
  );
  writeFileSync(join(home, "kernels/all.cu"), unit.join("\n"));
  await promisify(execFile)("nvcc", [...COMPILE_FLAGS, "-arch=sm_80", "-ptx", "kernels/all.cu"], {cwd: home});
  expect(readFileSync(join(home, "all.ptx"), "utf8")).toMatch(/\.entry swiglu_vector.*ld\.global\.v4\./s);
});

test("a bad or taken slug is refused, and nothing is written", async () => {
  const {home, places} = await newWorkbook();
  await newFinding(places, "mine", "cuda");
  mkdirSync(join(home, "kernels/old-kernels"));
  const before = contentsOf(home);
  const bad = ["", "../up", "Upper", "two words", "-x", "a--b", "1st", "a.b", "a\n", "x".repeat(41)];
  for (const slug of [...bad, "mine", "old-kernels", "harness", "block-h", "imported"]) {
    await expect(newFinding(places, slug, "cuda"), slug).rejects.toThrow(InputError);
  }
  expect(contentsOf(home)).toEqual(before);
});

test("init keeps every file that is there, and a second init adds nothing", async () => {
  const home = testFolder();
  const mine = [".gitignore", "package.json", "src/package.json", "src/findings/block-h.md"];
  mkdirSync(join(home, "src/findings"), {recursive: true});
  for (const file of mine) writeFileSync(join(home, file), "mine");
  const {kept, written} = await initWorkbook(home, packageDir, {examples: true});
  expect(kept).toEqual(mine.filter((file) => file !== "package.json"));
  expect(written).toContain("src/findings/block-h.ts");
  for (const file of mine) expect(readFileSync(join(home, file), "utf8")).toBe("mine");
  expect((await initWorkbook(home, packageDir, {examples: true})).written).toEqual([]);
});

test("init refuses a file, and a folder whose src/core is its own", async () => {
  const home = testFolder();
  mkdirSync(join(home, "src/core"), {recursive: true});
  writeFileSync(join(home, "src/core/main.c"), "mine");
  await expect(initWorkbook(home, packageDir, {examples: true})).rejects.toThrow(/src\/core: it exists/);
  await expect(initWorkbook(join(home, "src/core/main.c"), packageDir, {examples: true})).rejects.toThrow(InputError);
  expect(Object.keys(contentsOf(home))).toEqual(["src/core/main.c"]);
});

test("init names every line that a kept .gitignore needs", async () => {
  const [home, fresh] = [testFolder(), await newWorkbook()];
  writeFileSync(join(home, ".gitignore"), "mine");
  const {stderr} = await workbook(["init", home, "--no-examples"]);
  expect(stderr).toContain(readFileSync(join(fresh.home, ".gitignore"), "utf8"));
});

test("a workbook with no finding says how to write one", async () => {
  await expect(loadFindings((await newWorkbook()).places, ["mine"])).rejects.toThrow("workbook new SLUG");
});
