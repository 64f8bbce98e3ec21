import {writeFile} from "node:fs/promises";
import {setFlagsFromString} from "node:v8";
import {Command} from "commander";
import {InputError} from "../../../src/core/errors.js";
import {stepChanges} from "../../../src/core/steps/changes.js";
import {grouping} from "../../../src/core/steps/groups.js";
import type {OpenTrace} from "../../../src/core/steps/parts.js";
import {launchesOf, perfettoTrace, typicalStep} from "../../../src/core/steps/perfetto.js";
import {stepReport} from "../../../src/core/steps/report.js";
import type {TraceOptions} from "../../import/traces.js";
import {streamLog} from "../../log.js";
import {places} from "../../places.js";
import {type DataOptions, dataOption, jsonOption} from "../options.js";
import {printJson} from "../print.js";
import {batchOption, stepOption} from "./step-options.js";
import {printChanges, printReport} from "./steps-tables.js";

async function savePerfetto(file: string, traces: OpenTrace[]): Promise<string> {
  const {trace, step} = typicalStep(traces) as NonNullable<ReturnType<typeof typicalStep<OpenTrace>>>;
  await writeFile(
    file,
    perfettoTrace(step, launchesOf(step, await trace.rowsOf(step)), grouping(trace.kernelGroups).of)
  );
  return `Wrote step ${step.step} of ${trace.info.label}, on rank ${step.rank}, to ${file}.`;
}

type Options = DataOptions & TraceOptions & {against?: string[]; againstVariant?: string; perfetto?: string};

export const steps = new Command("steps")
  .description("say where a decode step goes, what grows with the batch, and which rank the others wait for")
  .argument("<run...>", "traces: runs by id, sets by label, a capture that took some, or files")
  .option("--against <run...>", "the traces from before a change, to compare by group and by kernel")
  .option("--variant <name>", "whose traces to read, where a capture profiled several variants")
  .option("--against-variant <name>", "the variant to compare it with")
  .addOption(stepOption())
  .addOption(batchOption())
  .option("--perfetto <file>", "also write a typical step of the largest batch, as a file for Perfetto")
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (names: string[], options: Options) => {
    const {openTraces} = await import("../../import/traces.js");
    const [{dataDir}, log] = [places(options), streamLog()];
    setFlagsFromString("--heap-growing-percent=30"); // as for an import
    const read = async (own: string[], variant: string | undefined) => {
      const traces = await openTraces(dataDir, own, {...options, variant}, log);
      const report = stepReport(traces);
      if (traces.every((trace) => trace.steps.length === 0))
        throw new InputError(`${own.join(", ")}: ${report.warnings.join("\n")}`);
      return {traces, report};
    };
    const {against, variant, againstVariant = variant, perfetto} = options;
    const {traces, report} = await read(names, variant);
    const before = (against ?? options.againstVariant) && (await read(against ?? names, againstVariant));
    const changes = before ? stepChanges(before.report, report) : undefined;
    for (const warning of [...report.warnings, ...(changes?.warnings ?? [])]) log.warn(warning);
    if (perfetto) log.say(await savePerfetto(perfetto, traces));
    if (options.json) return printJson({...report, changes});
    printReport(report);
    if (changes) printChanges(changes);
  });
