import {availableParallelism} from "node:os";
import {defineConfig} from "vitest/config";
import {BaseSequencer} from "vitest/node";

const LONGEST = /(compile|every-page)\.test\.ts$/;

/** The longest files start first, so that neither runs on alone at the end. */
class LongestFirst extends BaseSequencer {
  async sort(files) {
    const isLong = ({moduleId}) => Number(LONGEST.test(moduleId));
    return (await super.sort(files)).toSorted((a, b) => isLong(b) - isLong(a));
  }
}

/** These start the command or DuckDB many times over, or build a further site. Two cores cannot fit them into ten minutes. */
const LONG = [
  "test/loaders/bisect",
  "test/loaders/capture/{fresh,ssh-host}",
  "test/loaders/cli/{calculators,capture,usage}",
  "test/loaders/faults/{disk,every-step}",
  "test/site/{imported,loaders,sql}"
].map((name) => `${name}.test.ts`);

/** These run in both tiers, and try more cases in the slow one. */
const WIDER = ["test/kernels/compile.test.ts", "test/site/every-page.test.ts"];

/** `quick` starts no browser, compiler or build. `slow` installs large programs: PyTorch, a model server, Slurm. */
const TIERS = {
  quick: {include: ["test/{core,findings,guide}/**/*.test.ts"]},
  test: {include: ["test/**/*.test.ts"], exclude: ["test/fixtures/**", "test/slow/**", ...LONG]},
  slow: {
    include: ["test/slow/**/*.test.ts", ...WIDER, ...LONG],
    testTimeout: 900_000,
    hookTimeout: 1_800_000
  }
};

export default defineConfig(({mode}) => ({
  resolve: {alias: [{find: /^npm:(.*)$/, replacement: "$1"}]},
  test: {
    globalSetup: "test/support/site-setup.ts",
    sequence: {sequencer: LongestFirst},
    maxWorkers: Math.max(3, availableParallelism()), // most tests wait for a browser or a child process
    isolate: false, // each worker loads the modules once
    testTimeout: 300_000,
    hookTimeout: 300_000,
    ...TIERS[mode]
  }
}));
