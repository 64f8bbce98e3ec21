// What a command says of a run that it has just captured.

import type {Finding} from "../../src/core/claims/finding.js";
import {verdictChanges} from "../../src/core/compare/comparison.js";
import {describeMiss, placeOfCheck} from "../../src/core/compare/failures.js";
import {formatNumber} from "../../src/core/format.js";
import {oneProcessCaveat} from "../../src/core/runs/cells.js";
import type {Run} from "../../src/core/runs/run.js";
import type {Log} from "../log.js";
import {replicatesOf} from "./replicates.js";

/** Why a run counts as failed; empty if it does not. A planted fault is meant to fail. */
export function failuresOf({checks, sanitizer}: Run): string[] {
  return [
    ...checks
      .filter(({passed, planted}) => !passed && !planted)
      .map((check) => {
        const {variant, case_name, params, error, tolerance, answer} = check;
        if (typeof answer === "string")
          return `${variant} failed its check at ${placeOfCheck(check)}: ${describeMiss(check)}`;
        const miss =
          error === null
            ? "its output holds NaN or infinity"
            : `its error is ${formatNumber(error)}, over the tolerance of ${formatNumber(tolerance)}`;
        return `${variant} failed its check at ${case_name} ${params}: ${miss}`.replace("at  ", "at ");
      }),
    ...sanitizer.filter(({errors}) => errors > 0).map(({tool, summary}) => `${tool}: ${summary}`)
  ];
}

const SHOWN_FAILURES = 8;

/** Names what is missing, what failed, and each verdict that differs from the run before it. */
export function reportRun(log: Log, finding: Finding, run: Run, previous: Run | undefined): void {
  for (const {topic, text} of run.notes) log.say(`  left out (${topic}): ${text}`);
  const caveat = oneProcessCaveat(run);
  const cure =
    replicatesOf(finding.experiment ?? {}) > 1 ? "A full capture covers it" : "Set experiment.replicates to cover it";
  if (caveat) log.say(`  ${caveat} ${cure}.`);
  const disturbed = run.rounds.filter((round) => round.disturbed).length;
  if (disturbed > 0)
    log.warn(`${disturbed} of ${run.rounds.length} rounds were disturbed. They are kept, and flagged.`);
  const failures = failuresOf(run);
  for (const failure of failures.slice(0, SHOWN_FAILURES)) log.warn(failure);
  if (failures.length > SHOWN_FAILURES) log.warn(`and ${failures.length - SHOWN_FAILURES} more failures.`);
  if (!previous || run.info.scope !== "full") return;
  for (const {claim, arch, a, b} of verdictChanges(finding.claims, previous, run))
    log.say(`  changed: ${claim.id} on ${arch ?? run.info.gpu} was ${a}, and is now ${b}`);
}
