import {relative} from "node:path";
import {Command, Option} from "commander";
import {streamLog} from "../log.js";
import {places} from "../places.js";
import {jsonOption} from "./options.js";
import {printJson} from "./print.js";

interface Options {
  python?: boolean;
  serving?: boolean;
  from?: string;
  json?: boolean;
}

export const newCommand = new Command("new")
  .description("write a working finding to edit: a page, a definition and, by default, a small CUDA kernel")
  .argument("<slug>", "its name, such as fused-norm")
  .option("--python", "a Triton kernel against PyTorch, in place of CUDA")
  .addOption(new Option("--serving", "a server's throughput, with recipes for SGLang and vLLM").conflicts("python"))
  .addOption(
    new Option("--from <script>", "a finding round your own script, which calls kernel_workbook.run").conflicts(
      "serving"
    )
  )
  .addOption(jsonOption())
  .action(async (slug: string, {python, serving, from, json}: Options) => {
    const {newFinding, writeFinding} = await import("../scaffold/finding.js");
    const {draftServing} = await import("../scaffold/serving.js");
    const {draftFromScript} = await import("../scaffold/script.js");
    const log = streamLog();
    const draft = serving
      ? await draftServing(places(), slug)
      : from !== undefined && (await draftFromScript(places(), slug, from, log));
    const files = draft
      ? await writeFinding(places(), slug, draft)
      : await newFinding(places(), slug, python ? "python" : "cuda");
    if (json) return printJson({finding: slug, files});
    for (const file of files) log.say(`Wrote ${relative(".", file)}`);
    log.say(
      `Next: ${serving ? "name your server and variants in the definition, then " : ""}workbook capture ${slug}, then workbook preview.`
    );
  });
