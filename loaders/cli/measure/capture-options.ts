// What the commands that measure share: which part of a sweep, and where.

import {type Command, InvalidArgumentError} from "commander";
import type {Param} from "../../../src/core/runs/params.js";
import type {HostOptions} from "../../capture/hosts/open.js";
import type {CaptureContext} from "../../capture/stations.js";
import {streamLog} from "../../log.js";
import type {Places} from "../../places.js";
import {type DataOptions, interruption, wholeNumber} from "../options.js";

export interface MeasuringOptions extends DataOptions, HostOptions {
  quick?: boolean;
  device?: number;
  variant?: string[];
  where?: Record<string, Param[]>;
}

function addCondition(text: string, where: Record<string, Param[]> = {}): Record<string, Param[]> {
  const [, key, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (!key || !value) throw new InvalidArgumentError("It must be KEY=VALUE, such as context=4096.");
  const values = /^-?\d+(\.\d+)?$/.test(value) ? [value, Number(value)] : [value]; // 0.50 also names 0.5
  return {...where, [key]: [...(Object.hasOwn(where, key) ? (where[key] as Param[]) : []), ...values]};
}

const addName = (name: string, names: string[] = []): string[] => [...names, name];

export const withMeasuringOptions = (command: Command): Command =>
  command
    .option("--quick", "a few shapes and no counters; for a server, one start at the highest load")
    .option("--variant <name>", "only this variant; may be repeated", addName)
    .option("--where <key=value>", "only cells with this parameter; may be repeated", addCondition)
    .option("--device <n>", "the GPU, as nvidia-smi numbers it; by default, an idle one", wholeNumber(0))
    .option("--host <ssh-host>", "build and run there, over ssh, and keep the results here")
    .option("--slurm <srun-args>", 'build and run in a Slurm job, such as "-p gpu --gres=gpu:1"');

export async function withContext<T>(
  places: Places,
  options: HostOptions,
  work: (context: CaptureContext) => Promise<T>
): Promise<T> {
  const {hostOpener, whenNeeded} = await import("../../capture/hosts/open.js");
  const [log, signal] = [streamLog(), interruption()];
  const openAnother = hostOpener(options, log, signal);
  const host = whenNeeded(openAnother);
  return work({places, host, log, signal, openAnother}).finally(host.close);
}
