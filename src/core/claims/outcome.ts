// Whether a finding's result, and the explanation given for it, held.

import {type JudgedClaim, testedJudgement} from "../site/digest.js";
import type {Claim, Judgement} from "./claims.js";

export type Held = "held" | "partly held" | "did not hold" | "unsettled" | "not tested";

export interface Outcome {
  tests: NonNullable<Claim["tests"]>;
  held: Held;
  /** The claims behind it, each with the verdict that stands for it. */
  claims: {claim: JudgedClaim; judgement: Judgement | undefined; held: Held}[];
}

function testOf(claim: JudgedClaim): Outcome["claims"][number] {
  const judgement = testedJudgement(claim);
  const verdict = judgement?.verdict ?? "no-data";
  if (verdict === "no-data") return {claim, judgement, held: "not tested"};
  if (verdict === "inconclusive") return {claim, judgement, held: "unsettled"};
  return {claim, judgement, held: verdict === (claim.expect ?? "supported") ? "held" : "did not hold"};
}

function together(parts: Held[]): Held {
  if (parts.includes("did not hold")) return parts.includes("held") ? "partly held" : "did not hold";
  return new Set(parts).size === 1 ? (parts[0] as Held) : "unsettled";
}

/** One outcome for each of `result` and `explanation` that a claim tests. Where none says, the first tests the result. */
export function outcomesOf(claims: JudgedClaim[]): Outcome[] {
  const marked = claims.some(({tests}) => tests);
  return (["result", "explanation"] as const).flatMap((tests) => {
    const own = claims.filter((claim, i) => (marked ? claim.tests === tests : i === 0 && tests === "result"));
    const tested = own.map(testOf);
    return own.length > 0 ? [{tests, held: together(tested.map(({held}) => held)), claims: tested}] : [];
  });
}
