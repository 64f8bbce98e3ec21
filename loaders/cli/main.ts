// Only the command that is asked for is loaded, and it loads its machinery when it runs, so that it starts at once.

import {Command, CommanderError} from "commander";
import {ExpectedError, InputError} from "../../src/core/errors.js";
import {isSystemError} from "../system-error.js";

const COMMANDS: Record<string, () => Promise<Command>> = {
  init: async () => (await import("./init.js")).init,
  new: async () => (await import("./new.js")).newCommand,
  build: async () => (await import("./site.js")).build,
  preview: async () => (await import("./site.js")).preview,
  serve: async () => (await import("./site.js")).serve,
  capture: async () => (await import("./measure/capture.js")).capture,
  bisect: async () => (await import("./measure/bisect.js")).bisect,
  ab: async () => (await import("./measure/ab.js")).ab,
  check: async () => (await import("./runs/check.js")).check,
  query: async () => (await import("./runs/query.js")).query,
  compare: async () => (await import("./runs/compare.js")).compare,
  bundles: async () => (await import("./measure/bundles.js")).bundles,
  import: async () => (await import("./runs/import.js")).importCommand,
  steps: async () => (await import("./runs/steps.js")).steps,
  relabel: async () => (await import("./runs/correct.js")).relabel,
  remove: async () => (await import("./runs/correct.js")).remove,
  occupancy: async () => (await import("./occupancy.js")).occupancy,
  waves: async () => (await import("./waves.js")).waves
};

const program = new Command("workbook").description("A research workbook for GPU kernels.").exitOverride();
const [, , asked = ""] = process.argv;
for (const [name, load] of Object.entries(COMMANDS)) {
  if (Object.hasOwn(COMMANDS, asked) && name !== asked) continue;
  const command = await load();
  program.addCommand(command.exitOverride().showHelpAfterError(`See workbook ${command.name()} --help.`));
}

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code === "EPIPE") return; // a reader such as `head` may close the pipe early
  process.stderr.write(`The output could not be written (${error.message}).\n`);
  process.exitCode = 1;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else if (error instanceof ExpectedError || isSystemError(error)) {
    process.stderr.write(`${error.message}\n`);
    process.exitCode = error instanceof InputError ? 2 : 1;
  } else throw error;
}
