import {Command, InvalidArgumentError} from "commander";
import {places} from "../../places.js";
import type {AbOptions} from "../../scaffold/ab.js";
import {type DataOptions, dataOption, jsonOption, wholeNumber} from "../options.js";
import {printJson} from "../print.js";
import {failIfWrong} from "./capture.js";
import {withContext} from "./capture-options.js";

function addVariable(text: string, env: AbOptions["env"] = {}): AbOptions["env"] {
  const [, name, list = ""] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("It must be NAME=VALUE,VALUE, such as TARGET_CTAS=256,512.");
  const values = [...(Object.hasOwn(env, name) ? (env[name] as string[]) : []), ...list.split(",")];
  if (new Set(values).size < values.length) throw new InvalidArgumentError("It gives a value twice.");
  return {...env, [name]: values};
}

const wholeNumbers = (text: string): number[] => text.split(",").map((part) => wholeNumber(1)(part.trim()));

export const ab = new Command("ab")
  .description("restart a server with each value of a variable, check it, sweep the load, and compare")
  .argument("<slug>", "the new finding's name, such as more-splits")
  .requiredOption("--serve <command>", "starts the server on $PORT, or on {port} among its arguments")
  .requiredOption(
    "--env <name=values>",
    "a variable and its values; the first is the baseline; may be repeated",
    addVariable
  )
  .option("--concurrency <list>", "the numbers of clients, such as 48,96", wholeNumbers, [48, 64, 80, 96])
  .option("--gate <command>", "checks the answers of $WORKBOOK_URL under load; by default, one prompt does")
  .option("--url <url>", "where the server listens, if its port is fixed")
  .option("--stop <command>", "stops the server, where --serve returns")
  .option("--replicates <n>", "starts of each variant", wholeNumber(1, 100), 3)
  .option("--input-tokens <n>", "the length of a prompt", wholeNumber(1), 2048)
  .option("--output-tokens <n>", "the length of a reply", wholeNumber(1), 256)
  .option("--per-client <n>", "requests that each client sends", wholeNumber(1, 100), 4)
  .option("--ready-timeout <seconds>", "how long the server may take to start", wholeNumber(1, 86_400), 900)
  .option("--chat", "use the chat route")
  .option("--gpu <name>", "the server's GPU, if it is on another machine")
  .option("--resume", "keep the finished starts of an interrupted capture")
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (slug: string, options: AbOptions & DataOptions & {resume?: boolean}) => {
    const [{writeAbFinding}, {captureAnew}, {loadFindings}, {comparisonOf, printServing}] = await Promise.all([
      import("../../scaffold/ab.js"),
      import("../../capture/fresh.js"),
      import("../../findings.js"),
      import("./serving-table.js")
    ]);
    const at = places(options);
    const runs = await withContext(at, {}, async (context) => {
      await writeAbFinding(at, slug, options, context.log);
      return captureAnew(context, await loadFindings(at, [slug]), {resume: options.resume});
    });
    for (const run of runs) {
      if (options.json) printJson(comparisonOf(run));
      else printServing(run);
    }
    await failIfWrong(runs);
  });
