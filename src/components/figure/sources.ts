// Where a figure's values come from.

import type {EvidenceKind} from "../../core/claims/claims.js";
import type {Reported} from "../../core/runs/reported.js";
import type {Run} from "../../core/runs/run.js";

export interface Source {
  kind: EvidenceKind;
  /** The GPU, or the architecture where no GPU was involved. */
  gpu: string | null;
  run_id?: string | null;
}

/** These give undefined where the evidence has no such source, and a figure then leaves it out. */
export function measuredSource({run}: {run?: Run}): Source | undefined {
  return run?.info.kind === "measured" ? {kind: "measured", gpu: run.info.gpu, run_id: run.info.run_id} : undefined;
}

export function reportedSource({reported: [first]}: {reported: Reported[]}): Source | undefined {
  return first && {kind: "reported", gpu: first.gpu};
}

export function compiledSource({run}: {run?: Run}, arch?: string): Source | undefined {
  const archs = arch ?? [...new Set(run?.resources.map((row) => row.arch))].join(", ");
  return run && {kind: "compiled", gpu: archs, run_id: run.info.run_id};
}

export const modelledSource = (gpu: string | null): Source => ({kind: "modelled", gpu});

/** A file that was just read has no id. */
export function importedSource({info: {gpu, run_id}}: {info: Omit<Source, "kind">}): Source {
  return {kind: "imported", gpu, run_id};
}
