// The commands that correct a mistake: relabel and remove.

import {join} from "node:path";
import {Command, InvalidArgumentError} from "commander";
import type {Finding} from "../../../src/core/claims/finding.js";
import {InputError} from "../../../src/core/errors.js";
import {namedImports} from "../../../src/core/import/sets.js";
import {type RunInfo, readRunInfo} from "../../../src/core/runs/run.js";
import {loadFindings} from "../../findings.js";
import {streamLog} from "../../log.js";
import {places} from "../../places.js";
import {relabelRun, removeRun} from "../../store/correct.js";
import {withDataLock} from "../../store/lock.js";
import {requireRun, resolveRunId, runFiles} from "../../store/read.js";
import {type DataOptions, dataOption, jsonOption} from "../options.js";
import {printJson, printLines} from "../print.js";

function filled(text: string): string {
  if (text.trim() === "") throw new InvalidArgumentError("It must not be empty.");
  return text;
}

const usersOf = (info: RunInfo, findings: Finding[]): string[] =>
  findings
    .filter(({slug, imports}) => slug === info.experiment || namedImports(imports, [info]).length > 0)
    .map(({slug}) => slug);

export const relabel = new Command("relabel")
  .description("change a run's label, or an imported run's GPU; its id and its measurements stay")
  .argument("<run>", "the run's id or label")
  .option("--label <text>", "the new label", filled)
  .option("--gpu <name>", "the GPU's name", filled)
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (name: string, options: DataOptions & {label?: string; gpu?: string}) => {
    if (!options.label && !options.gpu) throw new InputError("Give --label, --gpu or both.");
    const [at, log] = [places(options), streamLog()];
    const [id, findings] = [await resolveRunId(at.dataDir, name, log), await loadFindings(at)];
    const [old, info] = await withDataLock(at.dataDir, log, undefined, async () => {
      const {info} = await requireRun(at.dataDir, id, {brief: true});
      return [info, await relabelRun(at.dataDir, info, options)] as const;
    });
    const users = usersOf(info, findings);
    for (const slug of usersOf(old, findings).filter((slug) => !users.includes(slug))) {
      log.warn(
        `the finding ${slug} names this run by its old label, and so no longer uses it. Earlier links still show it.`
      );
    }
    if (options.json) printJson({run_id: id, label: info.label, gpu: info.gpu, findings: users});
    else printLines([`${id} has the label "${info.label}"${info.gpu ? ` and the GPU ${info.gpu}` : ""}.`]);
  });

export const remove = new Command("remove")
  .description("move runs to removed/ in the data folder, and say which findings use them")
  .argument("<run...>", "the runs' ids or labels")
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (names: string[], options: DataOptions) => {
    const [at, log] = [places(options), streamLog()];
    const ids = new Set<string>();
    for (const name of names) ids.add(await resolveRunId(at.dataDir, name, log));
    const findings = await loadFindings(at);
    const removed: {run_id: string; moved_to: string; findings: string[]}[] = [];
    await withDataLock(at.dataDir, log, undefined, async () => {
      for (const run_id of ids) {
        const info = await readRunInfo(run_id, runFiles(at.dataDir, run_id)).catch(() => undefined); // a damaged run may go too
        removed.push({
          run_id,
          moved_to: await removeRun(at.dataDir, run_id),
          findings: info ? usersOf(info, findings) : []
        });
      }
    });
    if (options.json) return printJson(removed);
    printLines([
      ...removed.map(
        ({run_id, moved_to, findings}) =>
          `${run_id} is now in ${moved_to}. Findings that used it: ${findings.join(", ") || "none"}.`
      ),
      `To put a run back, move its folder into ${join(at.dataDir, "runs")}.`
    ]);
  });
