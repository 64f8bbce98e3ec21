// Each command loads its own machinery when it runs, so that `--help` and the calculators start at once.

import {Command, CommanderError} from "commander";
import {ExpectedError, InputError} from "../../src/core/errors.js";
import {isSystemError} from "../system-error.js";
import {bundles} from "./bundles.js";
import {capture} from "./capture.js";
import {check} from "./check.js";
import {compare} from "./compare.js";
import {importCommand} from "./import.js";
import {init} from "./init.js";
import {newCommand} from "./new.js";
import {occupancy} from "./occupancy.js";
import {query} from "./query.js";
import {build, preview, serve} from "./site.js";
import {waves} from "./waves.js";

const program = new Command("workbook").description("A research workbook for GPU kernels.").exitOverride();
const commands = [build, preview, serve, capture, check, query, compare, bundles, importCommand, occupancy, waves];
for (const command of [init, newCommand, ...commands]) {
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
