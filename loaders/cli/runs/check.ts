import {existsSync} from "node:fs";
import {join} from "node:path";
import {Command, InvalidArgumentError, Option} from "commander";
import {ascending} from "d3-array";
import {FailureError, InputError} from "../../../src/core/errors.js";
import {formatReading} from "../../../src/core/format.js";
import type {Remark} from "../../../src/core/site/status.js";
import {baselineAt} from "../../check/baseline.js";
import {type Checked, checkFinding} from "../../check/judge.js";
import {checkMarkdown} from "../../check/markdown.js";
import {loadFindings} from "../../findings.js";
import {streamLog} from "../../log.js";
import {isTeamWorkbook, type Places, places} from "../../places.js";
import {listRuns, runDir} from "../../store/read.js";
import {type DataOptions, dataOption, jsonOption} from "../options.js";
import {printJson, printLines, printTable} from "../print.js";

type Options = DataOptions & {strict?: boolean; since?: string; all?: boolean; markdown?: boolean; site?: URL};

const MOST_OPEN = 8;

const lines = (results: Checked[], key: "failures" | "flips" | "losses" | "open", lead: string): string[] =>
  results.flatMap(({finding, [key]: remarks}) => remarks.map(({text}) => `${lead}  ${finding.slug}: ${text}`));

function printSummary(results: Checked[]): void {
  const alarms = [...lines(results, "failures", "FAILED"), ...lines(results, "flips", "Flipped")];
  printLines([...(alarms.length > 0 ? alarms : ["No check failed, and no verdict flipped."]), ""]);
  printTable(
    results.flatMap(({finding, standings}) =>
      standings.map(({evidence, outcomes: {result, explanation}, stale, run_id}) => ({
        ...{finding: finding.slug, evidence, result, explanation},
        run: `${run_id?.includes(",") ? "" : (run_id ?? "")}${stale ? " (stale)" : ""}`
      }))
    )
  );
  const open = lines(results, "open", "Open");
  const more = open.length > MOST_OPEN ? [`…and ${open.length - MOST_OPEN} more open claims.`] : [];
  const remarks = [...lines(results, "losses", "Peer"), ...open.slice(0, MOST_OPEN), ...more];
  printLines(["", ...remarks, ...(remarks.length > 0 ? [""] : [])]);
}

function printClaims(results: Checked[], all?: boolean): void {
  printTable(
    results.flatMap(({finding: {slug, claims}, judgements, standings}) =>
      judgements
        .filter(({run_id}) => all || run_id === null || standings.some((standing) => standing.run_id === run_id))
        .map((judgement) => {
          const {claim, verdict, kind, gpu, run_id, reason} = judgement;
          const {unit = "", expect} = claims.find(({id}) => id === claim) ?? {};
          const why = reason ?? (verdict === expect ? "As the finding expects." : "");
          return {finding: slug, claim, verdict, reading: formatReading(judgement, unit), kind, gpu, run_id, why};
        })
    )
  );
}

/** An example's run, which `init` copied. What it turned is no news to the team, and nothing that they can mend. */
const cameWithPackage = (at: Places, {run_id}: Remark): boolean =>
  isTeamWorkbook(at) && existsSync(runDir(join(at.packageDir, "data"), `${run_id}`));

function siteUrl(text: string): URL {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text))
    throw new InvalidArgumentError("It must be an http or https URL.");
  const url = new URL(text);
  url.pathname = url.pathname.replace(/\/(index\.html)?$|$/, "/");
  return url;
}

export const check = new Command("check")
  .description("judge every claim, and say what failed or flipped")
  .argument("[slug...]", "the findings, whose claims are then listed; by default, a summary of all")
  .option("--strict", "fail where a GPU's newest run fails a correctness check, or flips a verdict")
  .option("--since <git-ref>", "as --strict, but hold the verdicts against those of the runs in that commit")
  .option("--all", "list every claim on every run; --json always does")
  .addOption(new Option("--markdown", "print a summary for a pull request").conflicts(["json", "all"]))
  .option("--site <url>", "with --markdown, the published site to link to", siteUrl)
  .addOption(dataOption())
  .addOption(jsonOption())
  .action(async (slugs: string[], options: Options) => {
    if (options.site && !options.markdown) throw new InputError("--site needs --markdown, whose links it makes.");
    const [at, log] = [places(options), streamLog()];
    const findings = (await loadFindings(at, slugs)).sort((a, b) => ascending(a.slug, b.slug));
    const since = options.since === undefined ? undefined : await baselineAt(at.dataDir, options.since);
    const infos = await listRuns(at.dataDir, log);
    const results: Checked[] = [];
    for (const finding of findings) results.push(await checkFinding(at, finding, infos, log, since));

    if (options.json) {
      printJson(
        results.flatMap(({finding, judgements}) =>
          judgements.map(({deciding: _, readings: __, reason, ...verdict}) => ({
            finding: finding.slug,
            ...verdict,
            reason
          }))
        )
      );
    } else if (options.markdown) process.stdout.write(checkMarkdown(results, options));
    else {
      printSummary(results);
      if (options.all || slugs.length > 0) printClaims(results, options.all);
      else printLines(["For each claim: workbook check SLUG, or --all."]);
    }
    const fatal: string[] = [];
    for (const {finding, failures, flips} of results) {
      for (const remark of [...failures, ...flips]) {
        const text = `${finding.slug}: ${remark.text} See the run ${remark.run_id}.`;
        if ((options.strict || since) && !cameWithPackage(at, remark)) fatal.push(text);
        else if (options.json) log.warn(text);
      }
    }
    if (fatal.length > 0) throw new FailureError(fatal.join("\n"));
  });
