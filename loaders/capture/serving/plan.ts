// Which starts a capture makes, in which order, and how long they will take.

import {range} from "d3-array";
import {InputError} from "../../../src/core/errors.js";
import {formatCount, listOf} from "../../../src/core/format.js";
import type {Profile, Serving} from "../../../src/core/serving/definition.js";
import {requireVariants, type Selection} from "../plan.js";

export interface Start {
  variant: string;
  replicate: number;
  /** The concurrencies at which it is profiled. */
  profiled: number[];
  /** The commit that it runs, if that is the one that `--against` names. */
  against?: string;
}

export interface Plan {
  /** With only the selected variants and concurrencies. */
  serving: Serving;
  profile: Profile;
  replicates: number;
  starts: Start[];
}

function selected(slug: string, serving: Serving, {quick, variants = [], where = {}}: Selection): Serving {
  requireVariants(slug, variants, Object.keys(serving.variants));
  const wanted = (concurrency: number): boolean =>
    Object.entries(where).every(([key, values]) => /^(max_)?concurrency$/.test(key) && values.includes(concurrency));
  const [timed, profiled] = [serving.concurrency.filter(wanted), profileOf(serving).concurrency?.filter(wanted)];
  if (timed.length === 0 && (quick || !profiled?.length))
    throw new InputError(`Nothing in ${slug} fits that selection. Its one parameter is max_concurrency.`);
  return {
    ...serving,
    variants: Object.fromEntries(
      Object.entries(serving.variants).filter(([name]) => variants.length === 0 || variants.includes(name))
    ),
    concurrency: quick ? [Math.max(...timed)] : timed,
    profile: quick ? false : profiled ? {...profileOf(serving), concurrency: profiled} : serving.profile
  };
}

const profileOf = ({profile}: Serving): Profile => (typeof profile === "object" ? profile : {});

/** The order turns round each time (AB, BA, AB), so that a machine that drifts favours no variant. */
export function planOf(slug: string, whole: Serving, starts: number, selection: Selection): Plan {
  const serving = selected(slug, whole, selection);
  const [profile, names] = [profileOf(serving), Object.keys(serving.variants)];
  const replicates = selection.quick || serving.concurrency.length === 0 ? 1 : starts;
  // Where `stop` is needed, the traces are likely on another machine, so a profile has to be asked for.
  const profiles = (variant: string): boolean =>
    Boolean(serving.profile ?? !serving.stop) && (profile.variants ?? names).includes(variant);
  const all = range(replicates).flatMap((replicate) =>
    (replicate % 2 === 0 ? names : names.toReversed()).map((variant) => ({
      ...{variant, replicate},
      profiled: replicate === 0 && profiles(variant) ? (profile.concurrency ?? serving.concurrency) : []
    }))
  );
  const useful = all.filter(({profiled}) => serving.concurrency.length + profiled.length > 0);
  if (useful.length === 0) throw new InputError(`Nothing in ${slug} fits that selection.`);
  return {serving, profile, replicates, starts: useful};
}

/** Each timed start gets a twin from that commit, which goes first every other time. */
export function withTwins(plan: Plan, against: string): Plan {
  const twinned = (start: Start): Start[] => {
    const pair = [start, {...start, profiled: [], against}];
    return start.replicate % 2 === 0 ? pair : pair.toReversed();
  };
  return plan.serving.concurrency.length > 0 ? {...plan, starts: plan.starts.flatMap(twinned)} : plan;
}

/** A variant of one revision, which succeeds or fails as a whole. */
export const sideOf = ({variant, against}: Start): string =>
  against ? `${variant} at ${against.slice(0, 12)}` : variant;

/** Until a start has been timed: a large model's. */
const GUESS = {readyS: 360, tokensPerS: 20};

export function describeSeconds(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 90) return `${Math.max(1, Math.round(seconds))} s`;
  return minutes < 90 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** `pace` is the seconds that a start took when this finding was last captured. */
export function describePlan({serving}: Plan, starts: Start[], pace: number | undefined): string {
  const {concurrency, request, readyTimeoutS = Infinity} = serving;
  const readyS = Math.min(GUESS.readyS, readyTimeoutS);
  const requestsEach = concurrency.length * (request.perClient + 1) + 1;
  const each = pace ?? readyS + (requestsEach * request.outputTokens) / GUESS.tokensPerS;
  const basis = pace
    ? "at the pace of the last capture"
    : `if the server is ready in ${describeSeconds(readyS)} and a stream gets ${GUESS.tokensPerS} tokens/s`;
  const work = concurrency.length > 0 ? `at concurrency ${listOf(concurrency)}` : "to profile";
  return `${formatCount(starts.length, "start")} ${work}. That will take about ${describeSeconds(starts.length * each)}, ${basis}.`;
}
