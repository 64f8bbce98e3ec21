// From the flags of `workbook ab` to a finding's files.

import {existsSync, realpathSync} from "node:fs";
import {readFile} from "node:fs/promises";
import {isAbsolute, relative, resolve} from "node:path";
import {InputError} from "../../src/core/errors.js";
import {type Serving, servingSchema} from "../../src/core/serving/definition.js";
import {checkPrograms} from "../capture/serving/preflight.js";
import {declaredSecrets} from "../capture/serving/secrets.js";
import {shellWords} from "../capture/serving/server/commands.js";
import type {Log} from "../log.js";
import {homeOf, type Places} from "../places.js";
import {type Draft, writeFinding} from "./finding.js";
import {draftServing} from "./serving.js";

export interface AbOptions {
  serve: string;
  /** Each variable's values. */
  env: Record<string, string[]>;
  concurrency: number[];
  gate?: string;
  url?: string;
  stop?: string;
  replicates: number;
  inputTokens: number;
  outputTokens: number;
  perClient: number;
  readyTimeout: number;
  chat?: boolean;
  gpu?: string;
}

const QUESTION = {prompt: "The capital of France is", expect: "Paris"};

/** Every combination. A variant is named by the variables that differ. */
function variantsOf(env: AbOptions["env"]): Serving["variants"] {
  const combinations = Object.entries(env).reduce<[string, string][][]>(
    (all, [name, values]) => all.flatMap((pairs) => values.map((value): typeof pairs => [...pairs, [name, value]])),
    [[]]
  );
  if (combinations.length < 2)
    throw new InputError("--env gives nothing to compare. Give a variable two values, such as TARGET_CTAS=256,512.");
  return Object.fromEntries(
    combinations.map((pairs) => {
      const differing = pairs.filter(([name]) => env[name]?.length !== 1);
      return [differing.map((pair) => pair.join("=")).join(" "), {env: Object.fromEntries(pairs)}];
    })
  );
}

/** A finding's commands start at the workbook's top, and this one was typed in the working directory. */
function commandOf(text: string, home: string): string[] {
  const fromHome = (path: string): string => relative(home, resolve(path)).replace(/^(?!\.\.\/)/, "./");
  if (/[|&;<>$`'"\\*~]|^\w+=/.test(text) && !existsSync(text)) {
    return ["sh", "-c", process.cwd() === home ? text : `cd ${shellWords([fromHome(".")])} && ${text}`];
  }
  const words = existsSync(text) ? [text] : text.trim().split(/\s+/);
  const isLocal = (word: string): boolean => /^\.\.?\//.test(word) || (/[./]/.test(word) && existsSync(word));
  return words.map((word) => (isLocal(word) && !isAbsolute(word) ? fromHome(word) : word));
}

function servingOf(options: AbOptions, home: string): Serving {
  const {serve, stop, gate, url, concurrency, inputTokens, outputTokens, perClient, chat, gpu} = options;
  const serving: Serving = {
    ...{start: commandOf(serve, home), stop: stop === undefined ? undefined : commandOf(stop, home), url, gpu},
    ...{readyTimeoutS: options.readyTimeout, variants: variantsOf(options.env), concurrency},
    request: {inputTokens, outputTokens, perClient, ...(chat && {route: "chat"})},
    gate: [gate === undefined ? QUESTION : {run: commandOf(gate, home)}]
  };
  const [issue] = servingSchema.safeParse(serving).error?.issues ?? [];
  if (issue) throw new InputError(`--${String(issue.path[0]).replace("start", "serve")}: ${issue.message}.`);
  if (declaredSecrets(serving).length > 0)
    throw new InputError(
      "A key would be written into the finding, which the site publishes. Export it instead: the server inherits it."
    );
  return serving;
}

const textOf = (file: string): Promise<string | undefined> => readFile(file, "utf8").catch(() => undefined);

/** The same command line finds its own definition again, and so can be repeated or resumed. */
async function isWritten(draft: Draft): Promise<boolean> {
  const [file = "", text] = [...draft].find(([path]) => path.endsWith(".ts")) ?? [];
  const found = await textOf(file);
  if (found === undefined || found === text) return found !== undefined;
  throw new InputError(
    `${relative(".", file)} exists, with other settings. Edit it and use workbook capture, or choose another slug.`
  );
}

export async function writeAbFinding(places: Places, slug: string, options: AbOptions, log: Log): Promise<void> {
  const home = realpathSync(homeOf(places));
  const serving = servingOf(options, home);
  await checkPrograms(slug, serving, home);
  const draft = await draftServing(places, slug, serving, options.replicates);
  for (const file of (await isWritten(draft)) ? [] : await writeFinding(places, slug, draft))
    log.say(`Wrote ${relative(".", file)}`);
  if (options.gate === undefined)
    log.say(`With no --gate, the check is that "${QUESTION.prompt}" gives ${QUESTION.expect}.`);
  const script = await textOf(resolve(home, serving.start[0] as string));
  if (!options.url && script?.startsWith("#!") && !/\{port\}|\bPORT\b|WORKBOOK_URL/.test(options.serve + script))
    log.warn(`${options.serve} does not mention $PORT, where the server is expected. If its port is fixed, add --url.`);
}
