// Why a claim was left open.

import {failedChecks} from "../compare/failures.js";
import {formatBound, formatReading, listOf} from "../format.js";
import type {Run} from "../runs/run.js";
import type {Claim, Judgement, Reading} from "./claims.js";

const NAMED = 3;

function some(names: string[]): string {
  const more = names.length - NAMED;
  return listOf(more > 1 ? [...names.slice(0, NAMED), `${more} more`] : names);
}

/** What a run admits to lacking, and so the likely cause of a missing reading. */
export function gapsOf({info, checks, notes}: Run): string | undefined {
  const failed = new Set(failedChecks({checks}).map(({variant}) => variant));
  if (failed.size > 0) return `The correctness check failed for ${some([...failed])}, and what fails is not timed.`;
  if (info.scope !== "full") return `This is a ${info.scope} run, of only part of the experiment.`;
  return notes.length > 0 ? `The run left out ${some([...new Set(notes.map(({topic}) => topic))])}.` : undefined;
}

function whyOpen(reading: Reading, {bound, unit}: Pick<Claim, "bound" | "unit">): string {
  const value = `${reading.label && `${reading.label}: `}${formatReading(reading, unit)}`;
  if (reading.low === null) return `Too few samples for an interval (${value}). It takes three rounds or replicates.`;
  const crosses = `crosses the bound, ${formatBound(bound, unit)}`;
  return reading.basis === "once"
    ? `The counter was read once, and its known spread ${crosses}. At ${value}.`
    : `The interval ${crosses}. At ${value}.`;
}

/** Null where the verdict is `supported` or `refuted`. `gaps` says what the evidence lacks, if that is known. */
export function reasonFor(
  claim: Pick<Claim, "bound" | "unit">,
  {verdict, deciding, readings}: Pick<Judgement, "verdict" | "deciding" | "readings">,
  gaps: () => string | undefined
): string | null {
  if (verdict === "supported" || verdict === "refuted") return null;
  if (deciding && readings.some((reading) => reading.verdict === "inconclusive")) return whyOpen(deciding, claim);
  const missing = readings.filter((reading) => reading.verdict === "no-data").map(({label}) => label);
  if (verdict === "no-data") return gaps() ?? "This evidence holds nothing that the claim reads.";
  return `The readings hold, but there is none for ${some(missing)}. ${gaps() ?? ""}`.trim();
}
