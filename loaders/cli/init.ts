import {resolve} from "node:path";
import {Command} from "commander";
import {streamLog} from "../log.js";
import {PACKAGE_DIR} from "../places.js";
import {readTemplate} from "../scaffold/files.js";
import {jsonOption} from "./options.js";
import {printJson} from "./print.js";

export const init = new Command("init")
  .description("make a folder into a team's own workbook; no file that is there is changed")
  .argument("<dir>", "the folder, which need not exist")
  .option("--no-examples", "leave out the package's findings and their runs")
  .addOption(jsonOption())
  .action(async (dir: string, {examples, json}: {examples: boolean; json?: boolean}) => {
    const {initWorkbook} = await import("../scaffold/workbook.js");
    const {written, kept} = await initWorkbook(dir, PACKAGE_DIR, {examples});
    if (json) return printJson({dir: resolve(dir), written, kept});
    const log = streamLog();
    log.say(
      `${resolve(dir)} is a workbook. Files and links added: ${written.length}. Left as they were: ${kept.length}.`
    );
    if (kept.includes(".gitignore") && written.includes("src/core"))
      log.say(`Your .gitignore was kept. It needs these lines:\n${(await readTemplate("gitignore")).trim()}`);
    log.say("Next, in that folder: workbook build, or workbook new SLUG.");
  });
