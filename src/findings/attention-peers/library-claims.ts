// Our kernel against FlashMLA and FlashInfer. Where the host has one of the two, it is judged against that one.

import {atLeast, type Claim, fromRounds} from "../../core/claims/claims.js";
import {speedupsOver, standingOf} from "../../core/scoreboard/standing.js";
import {ATTENTION_SUITE, LIBRARIES, type Suite, WIDE_ATTENTION_SUITE} from "../../core/scoreboard/suites.js";

const RIVAL = "the faster of FlashMLA and FlashInfer, or the one that the run has";
const SPEEDUP = {quantity: "speed-up over the faster library in the run", unit: "×"};

function targetClaims(suite: Suite, id: string): Claim[] {
  const {mean, worst} = suite.target as NonNullable<Suite["target"]>;
  const common = {...SPEEDUP, target: true};
  return [
    {
      ...common,
      id: `${id}-beats-libraries`,
      says: `Over the suite ${suite.name}, the tensor-core kernel is at least ${mean.toFixed(2)}× as fast as ${RIVAL}, as a geometric mean.`,
      bound: atLeast(mean),
      measured: (run) => [fromRounds(suite.name, standingOf(run, suite, ...LIBRARIES).mean)]
    },
    {
      ...common,
      id: `${id}-never-trails-libraries`,
      says: `At no shape of the suite ${suite.name} does the tensor-core kernel run under ${worst.toFixed(2)}× the speed of ${RIVAL}.`,
      bound: atLeast(worst),
      measured: (run) => speedupsOver(run, suite, ...LIBRARIES)
    }
  ];
}

export const libraryClaims: Claim[] = [
  {
    ...SPEEDUP,
    id: "faster-than-libraries",
    tests: "result",
    says: `At every shape of both suites, the tensor-core kernel beats ${RIVAL}.`,
    bound: atLeast(1),
    measured: (run) =>
      [ATTENTION_SUITE, WIDE_ATTENTION_SUITE].flatMap((suite) => speedupsOver(run, suite, ...LIBRARIES))
  },
  ...targetClaims(ATTENTION_SUITE, "suite"),
  ...targetClaims(WIDE_ATTENTION_SUITE, "wide")
];
