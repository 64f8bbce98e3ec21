import {Command} from "commander";
import type {Finding} from "../../../src/core/claims/finding.js";
import {FailureError} from "../../../src/core/errors.js";
import {places} from "../../places.js";
import {dataOption, jsonOption} from "../options.js";
import {printJson, printLines} from "../print.js";
import {type MeasuringOptions, withContext, withMeasuringOptions} from "./capture-options.js";

type Options = MeasuringOptions & Record<"claim" | "good" | "bad", string>;

export const bisect = withMeasuringOptions(
  new Command("bisect")
    .description("name the commit at which a claim's verdict turned")
    .argument("<slug>", "the finding")
    .requiredOption("--claim <id>", "the claim")
    .requiredOption("--good <git-ref>", "a commit from before the turn")
    .requiredOption("--bad <git-ref>", "a commit from after it")
)
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (slug: string, options: Options) => {
    const [{bisect}, {loadFindings}] = await Promise.all([
      import("../../bisect/bisect.js"),
      import("../../findings.js")
    ]);
    const at = places(options);
    const [finding] = (await loadFindings(at, [slug])) as [Finding];
    const found = await withContext(at, options, (context) =>
      bisect(context, finding, {...options, variants: options.variant})
    );
    if (options.json) printJson(found);
    if (found.reason) throw new FailureError(found.reason);
    const [before, after] = found.tested.map(({verdict}) => verdict);
    if (!options.json)
      printLines([`${options.claim} turned from ${before} to ${after} at:`, `${found.commit} ${found.subject}`]);
  });
