// Everything that a finding's page shows, for the run that its address names.

import {type Judgement, judgeOnDemand} from "../../core/claims/claims.js";
import type {Finding} from "../../core/claims/finding.js";
import {jointId} from "../../core/import/sets.js";
import type {Reported} from "../../core/runs/reported.js";
import type {Run} from "../../core/runs/run.js";
import {type RunEntry, readBundle} from "../../core/site/bundle.js";
import {type Digest, digestOf, type JudgedClaim, leadingJudgement} from "../../core/site/digest.js";
import {followAddress, readAddress, writeAddress} from "../page/address.js";
import {holdAnchorInView} from "../page/anchor.js";
import {hideUntilRedrawn} from "../page/outdated.js";
import {type LostRun, openListedRun} from "../run/runs.js";
import {openImports, type ShownImports} from "./imports.js";

export {compiledSource, measuredSource, modelledSource, reportedSource, type Source} from "../figure/sources.js";

export interface Evidence extends Digest, ShownImports {
  /** Undefined where the finding has no run, or the address names a lost one. */
  run: Run | undefined;
  reported: Reported[];
  judgements: Judgement[];
  /** All of the finding's runs, newest first. */
  runs: RunEntry[];
  /** The one that the page shows when its address names none. */
  newest: RunEntry | undefined;
  lost: LostRun | undefined;
  /** The parameter of the address that names the run. */
  key: string;
}

/** The run that this page put in its own address. A preview loads the data again after a capture, and moves it on. */
const pinned = new Map<string, string | null>();

/** Names the default evidence in the address, unless the reader's link named its own. */
export function pinAddress(key: string, defaultId: string | null): void {
  if (readAddress(key) && readAddress(key) !== pinned.get(key)) return;
  pinned.set(key, defaultId);
  writeAddress({[key]: defaultId}, {replace: true});
}

/**
 * Yields the evidence, and again whenever the address names another run. `data` is the finding's loader's output. A page
 * that shows two findings' runs gives each a `key` of its own. Beside a captured run, `imports` names the imported ones.
 */
export async function* followEvidence(
  finding: Finding,
  data: Promise<ArrayBuffer>,
  key = "run"
): AsyncGenerator<Evidence> {
  const bundle = await readBundle(`${finding.slug}.parquet`, new Uint8Array(await data));
  const {runs, imported, reported, sourceHash, defaultId, defaultRun} = bundle;
  const newest = runs.find(({run_id}) => run_id === defaultId);
  const importsKey = finding.imports && !finding.experiment ? key : key === "run" ? "imports" : `${key}-imports`;
  // A link to an imported verdict names its runs as a link to any other does.
  const linked = readAddress(key);
  if (importsKey !== key && linked?.split(",").every((id) => imported.some(({run_id}) => run_id === id))) {
    writeAddress({[key]: null, [importsKey]: linked}, {replace: true});
  }
  if (importsKey !== key) pinAddress(key, defaultId);
  if (finding.imports) pinAddress(importsKey, jointId(imported));
  holdAnchorInView();
  for await (const id of followAddress(key, importsKey)) {
    const show = hideUntilRedrawn();
    const importsId = readAddress(importsKey);
    const [{run, lost}, imports] = await Promise.all([
      id && id !== defaultId && importsKey !== key ? openListedRun(id, runs) : {run: defaultRun, lost: undefined},
      openImports(finding, imported, importsKey)
    ]);
    if (readAddress(key) !== id || readAddress(importsKey) !== importsId) continue;
    const digest = digestOf(finding, {reported, run, sourceHash, sets: imports.sets}, judgeOnDemand);
    const judgements = digest.claims.flatMap((claim) => claim.judgements);
    try {
      yield {...digest, ...imports, run, reported, judgements, runs, newest, lost, key};
    } finally {
      show(); // also when a preview ends this generator for one with new data
    }
  }
}

/** The verdict that stands for a claim: that of its most direct evidence. For a sentence that must follow the run. */
export function verdictFor({claims}: Pick<Evidence, "claims">, id: string): Judgement {
  return leadingJudgement(claimNamed({claims}, id)) as Judgement; // every claim has a source
}

export function claimNamed({claims}: Pick<Evidence, "claims">, id: string): JudgedClaim {
  const claim = claims.find((each) => each.id === id);
  if (!claim) throw new Error(`This finding has no claim with the id ${id}.`);
  return claim;
}
