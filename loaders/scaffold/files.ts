import {mkdir, readFile, rm, writeFile} from "node:fs/promises";
import {dirname, join} from "node:path";
import {fileURLToPath} from "node:url";
import {InputError, messageOf} from "../../src/core/errors.js";

export const TEMPLATES = fileURLToPath(new URL("templates", import.meta.url));

export const readTemplate = (path: string): Promise<string> => readFile(join(TEMPLATES, path), "utf8");

/** Makes something at a path, with its folders. False, with nothing changed, where the path is already taken. */
export async function createNew(path: string, create: () => Promise<void>): Promise<boolean> {
  const refusal = (error: unknown): Error => new InputError(`${path}: it cannot be written (${messageOf(error)}).`);
  await mkdir(dirname(path), {recursive: true}).catch((error) => Promise.reject(refusal(error)));
  try {
    await create();
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw refusal(error);
  }
}

export function writeNew(path: string, text: string): Promise<boolean> {
  return createNew(path, () =>
    writeFile(path, text, {flag: "wx"}).catch(async (error) => {
      if (error.syscall === "write") await rm(path); // a second try would keep what a full disk cut off
      throw error;
    })
  );
}
