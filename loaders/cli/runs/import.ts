import {setFlagsFromString} from "node:v8";
import {Command, Option} from "commander";
import {InputError} from "../../../src/core/errors.js";
import type {ImportOptions} from "../../../src/core/import/read.js";
import type {ImportResult} from "../../import/import-file.js";
import {streamLog} from "../../log.js";
import {places} from "../../places.js";
import type {KnownRuns} from "../../store/read.js";
import {type DataOptions, dataOption, jsonOption} from "../options.js";
import {printJson, printTable} from "../print.js";
import {batchOption, stepOption} from "./step-options.js";

export const importCommand = new Command("import")
  .description("store other tools' profiles, benchmark results, ptxas logs and tables, one run a file")
  .argument("<file...>", "the files, gzipped or not; each one's format is told from its content")
  .option("--label <text>", "the runs' label, by which a finding can name them; by default, the file's name")
  .option("--gpu <name>", "the GPU, where the file does not name it")
  .option("--unit <unit>", "the unit of columns whose headings have none, such as ms or GB/s")
  .option("--metric <name>", "a wide table's metric; by default, it follows from the unit")
  .option("--name <kernel>", "a wide table's kernel")
  .option("--params <columns>", "a wide table's parameter columns, such as M,N,K", (text) =>
    text.split(",").map((name) => name.trim())
  )
  .addOption(new Option("--decimal <mark>", "the decimal mark, where 1,234 is ambiguous").choices(["point", "comma"]))
  .addOption(stepOption())
  .addOption(batchOption())
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (files: string[], options: DataOptions & ImportOptions & {label?: string}) => {
    const {importFile} = await import("../../import/import-file.js");
    const log = streamLog();
    const results: ImportResult[] = [];
    const refusals: string[] = [];
    // Left to itself, V8 lets a long table's garbage reach four times the live heap, which is over 1 GB in all.
    setFlagsFromString("--heap-growing-percent=30");
    const known: KnownRuns = new Map();
    // One bad file does not keep the others out.
    for (const file of files) {
      try {
        const result = await importFile(places(options).dataDir, file, options, log, known);
        for (const warning of result.warnings) log.warn(`${file}: ${warning}`);
        results.push(result);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        refusals.push(error.message);
      }
    }
    if (options.json) printJson(results);
    else if (results.length > 0) printTable(results.map(({warnings, ...row}) => ({...row, warnings: warnings.length})));
    if (refusals.length > 0) throw new InputError(refusals.join("\n"));
  });
