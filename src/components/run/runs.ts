// Stored runs as a page meets them: fetched by id, and named for people.

import {messageOf} from "../../core/errors.js";
import {formatCount, formatGpu, withoutGpu} from "../../core/format.js";
import {isRunId, type ReadRunOptions, type Run, type RunInfo, readRun, runsNamed} from "../../core/runs/run.js";
import type {RunEntry} from "../../core/site/bundle.js";
import {siteUrl} from "../page/address.js";

/** Undefined where the site has no such file. */
export async function fetchRunFile(id: string, file: string): Promise<Uint8Array | undefined> {
  const response = await fetch(siteUrl(`_file/runs/${id}/${file}`));
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(`${id}/${file}: the server answered ${response.status}.`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Undefined where the site has no such run. A damaged one is refused by name. */
export async function fetchRun(id: string, options?: ReadRunOptions): Promise<Run | undefined> {
  return isRunId(id) ? readRun(id, (file) => fetchRunFile(id, file), options) : undefined;
}

/** A run that an address names and the page cannot show. Without `damage`, it is simply not there. */
export interface LostRun {
  id: string;
  damage?: string;
}

/** The run with this id or unique label, if it is among `listed` and can be read. */
export async function openListedRun(
  id: string,
  listed: Pick<RunEntry, "run_id" | "label">[],
  options?: ReadRunOptions
): Promise<{run?: Run; lost?: LostRun}> {
  try {
    const [named, ...others] = runsNamed(id, listed);
    if (others.length > 0) throw new Error(`${others.length + 1} runs have that label. Name one by its id.`);
    const run = named && (await fetchRun(named.run_id, options));
    return run ? {run} : {lost: {id}};
  } catch (error) {
    return {lost: {id, damage: messageOf(error)}};
  }
}

export const formatTime = (iso: string): string => `${iso.slice(0, 16).replace("T", " ")} UTC`;

const SPANS = [
  ["year", 365 * 86_400],
  ["month", 30 * 86_400],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60]
] as const;

export function formatAge(iso: string, now = Date.now()): string {
  const seconds = (now - Date.parse(iso)) / 1000;
  const span = SPANS.find(([, length]) => seconds >= length);
  return span ? `${formatCount(Math.floor(seconds / span[1]), span[0])} ago` : "just now";
}

export function describeRun({created_at, gpu, kind, scope}: RunEntry): string {
  return [formatTime(created_at), gpu ? formatGpu(gpu) : withoutGpu(kind), ...(scope === "full" ? [] : [scope])].join(
    " · "
  );
}

/** The full runs that one may be held against, newest first. A capture's traces differ by design, so they have none. */
export function runsBefore(run: RunInfo, newestFirst: RunInfo[]): RunInfo[] {
  const alike = (other: RunInfo): boolean =>
    (["experiment", "kind", "format"] as const).every((key) => other[key] === run[key]);
  return newestFirst.filter(
    (other) =>
      alike(other) &&
      other.scope === "full" &&
      other.created_at < run.created_at &&
      !run.parent_run &&
      !other.parent_run
  );
}
