import {Command, Option} from "commander";
import {type Judgement, judgeImported} from "../../../src/core/claims/claims.js";
import type {Finding} from "../../../src/core/claims/finding.js";
import {type Comparison, compare as compareAll, tally} from "../../../src/core/compare/comparison.js";
import {comparisonMarkdown} from "../../../src/core/compare/markdown.js";
import {sectionsOf} from "../../../src/core/compare/sections.js";
import {namedImports} from "../../../src/core/import/sets.js";
import type {RunInfo} from "../../../src/core/runs/run.js";
import {loadFindings} from "../../findings.js";
import {openImportedSets} from "../../import/sets.js";
import {type Log, streamLog} from "../../log.js";
import {places} from "../../places.js";
import {listRuns, requireRun} from "../../store/read.js";
import {type DataOptions, dataOption, jsonOption} from "../options.js";
import {printJson, printLines, printSection} from "../print.js";

function printComparison(comparison: Comparison, all?: boolean): void {
  const {failures, changes, caveats} = comparison;
  printLines([...failures.map((failure) => `FAILED: ${failure}`), `Times and rates: ${tally(changes)}.`, ...caveats]);
  for (const {title, rows} of sectionsOf(comparison, all)) printSection(title, rows);
}

/** The verdicts of the findings whose imports name both runs. */
async function verdictsOn(dataDir: string, pair: RunInfo[], findings: Finding[], log: Log): Promise<Judgement[]> {
  const judgements: Judgement[] = [];
  for (const {imports, claims} of findings.filter(({imports}) => namedImports(imports, pair).length === 2)) {
    const sets = await openImportedSets(dataDir, imports, await listRuns(dataDir, log), log);
    judgements.push(...claims.flatMap((claim) => judgeImported(claim, sets)));
  }
  return judgements;
}

export const compare = new Command("compare")
  .description("say what changed from one run to another; ratios are B / A")
  .argument("<run-a>", "the earlier run's id, or its label")
  .argument("<run-b>", "the later run's id, or its label")
  .option("--all", "list every cell, not only those that changed; with --json, add every total of two profiles")
  .addOption(new Option("--markdown", "print a summary for a pull request").conflicts("json"))
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (nameA: string, nameB: string, options: DataOptions & {markdown?: boolean; all?: boolean}) => {
    const [at, log] = [places(options), streamLog()];
    const [a, b] = [await requireRun(at.dataDir, nameA), await requireRun(at.dataDir, nameB)];
    const findings = await loadFindings(at);
    const claims = findings.find(({slug}) => slug === b.info.experiment)?.claims ?? [];
    const comparison = compareAll(a, b, claims, await verdictsOn(at.dataDir, [a.info, b.info], findings, log));
    const {failures, warnings, changes, totals, resources} = comparison;
    for (const warning of options.json ? [...failures, ...warnings] : warnings) log.warn(warning);
    if (options.json) printJson([...new Set([...changes, ...(options.all ? totals : []), ...resources])]);
    else if (options.markdown) process.stdout.write(comparisonMarkdown(comparison));
    else printComparison(comparison, options.all);
  });
