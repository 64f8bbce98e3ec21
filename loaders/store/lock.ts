import {constants, existsSync} from "node:fs";
import {access, mkdir, rm} from "node:fs/promises";
import {join} from "node:path";
import {FailureError, messageOf} from "../../src/core/errors.js";
import {takeLock} from "../lock.js";
import type {Log} from "../log.js";
import {isReadOnlyError, isSystemError} from "../system-error.js";
import {stagingDir} from "./write.js";

export class ReadOnlyData extends FailureError {}

/** Commands that store runs take turns. Whatever a killed one left half written is cleared first. */
export async function withDataLock<T>(
  dataDir: string,
  log: Log,
  signal: AbortSignal | undefined,
  work: () => Promise<T>
): Promise<T> {
  const onWait = (): void => log.say(`Waiting for another command that is writing to ${dataDir}.`);
  const runs = join(dataDir, "runs");
  const lock = await mkdir(dataDir, {recursive: true})
    .then(() => (existsSync(runs) ? access(runs, constants.W_OK) : undefined)) // better now than after a long capture
    .then(() => takeLock(join(dataDir, ".capture.lock"), {signal, onWait}))
    .catch((error) => {
      if (!isSystemError(error)) throw error;
      const message = `${dataDir}: it cannot be written (${messageOf(error)}).`;
      throw isReadOnlyError(error) ? new ReadOnlyData(message) : new FailureError(message);
    });
  const clear = (): Promise<void> => rm(stagingDir(dataDir), {recursive: true, force: true});
  try {
    await clear();
    return await work();
  } finally {
    await clear().finally(lock.release);
  }
}
