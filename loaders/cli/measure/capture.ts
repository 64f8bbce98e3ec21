import {Command} from "commander";
import {FailureError} from "../../../src/core/errors.js";
import type {Run} from "../../../src/core/runs/run.js";
import {servingMethod} from "../../../src/core/serving/results.js";
import type {CaptureOptions} from "../../capture/fresh.js";
import {isExample, places} from "../../places.js";
import {dataOption, jsonOption, wholeNumber} from "../options.js";
import {printJson} from "../print.js";
import {type MeasuringOptions, withContext, withMeasuringOptions} from "./capture-options.js";
import {printServing} from "./serving-table.js";
import {printTimes} from "./times.js";

type Options = MeasuringOptions & CaptureOptions;

/** A run with a failed check is stored and shown, and the command still fails. */
export async function failIfWrong(runs: Run[]): Promise<void> {
  const {failuresOf} = await import("../../capture/report.js");
  const failed = runs.filter((run) => failuresOf(run).length > 0).map((run) => run.info.experiment);
  if (failed.length > 0)
    throw new FailureError(`A check failed in ${failed.join(", ")}. The warnings above say which.`);
}

export const capture = withMeasuringOptions(new Command("capture"))
  .description("check, time and profile a finding's kernels or server, even where a stored run is fresh")
  .argument("[slug...]", "the findings; by default, all of this workbook's own")
  .option("--jobs <n>", "capture up to this many findings at once, each on an idle GPU", wholeNumber(1))
  .option("--scratch", "print the times, and store nothing")
  .option("--against <git-ref>", "also time that revision, in turns with this one")
  .option("--resume", "go on with a serving experiment that was interrupted")
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (slugs: string[], options: Options) => {
    const [{captureAnew}, {loadFindings}] = await Promise.all([
      import("../../capture/fresh.js"),
      import("../../findings.js")
    ]);
    const at = places(options);
    const findings = (await loadFindings(at, slugs)).filter(({slug}) => slugs.length > 0 || !isExample(at, slug));
    const runs = await withContext(at, options, (context) =>
      captureAnew(context, findings, {...options, variants: options.variant})
    );
    if (options.scratch) printTimes(runs, options.json);
    else if (options.json)
      printJson(
        runs.map(({info}) => ({finding: info.experiment, run_id: info.run_id, gpu: info.gpu, scope: info.scope}))
      );
    else for (const run of runs.filter(({info}) => servingMethod(info))) printServing(run);
    await failIfWrong(runs);
  });
