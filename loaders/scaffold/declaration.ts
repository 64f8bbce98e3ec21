// Asks a script on the Python package what it declares. It runs here, and needs PyTorch but no GPU.

import {mkdtemp, readFile, rm} from "node:fs/promises";
import {tmpdir} from "node:os";
import {delimiter, join} from "node:path";
import {z} from "zod";
import {$, which} from "zx";
import {InputError} from "../../src/core/errors.js";
import {params} from "../../src/core/formats/records.js";
import {hostPython} from "../capture/hosts/host.js";
import {PYTHON_DIR} from "../capture/program/package.js";
import {unlessMissing} from "../store/read.js";

const declaration = z.object({
  /** The script's docstring. */
  about: z.string(),
  jobs: z.array(z.object({variant: z.string(), settings: params, env: z.record(z.string(), z.string())})),
  sweep: z.array(params),
  gate: z.record(z.string(), params),
  metrics: z.array(z.string()),
  /** Absolute paths of the script and of what it imports, but for installed packages. */
  files: z.array(z.string())
});

export type Declaration = z.infer<typeof declaration>;

const SHOWN_LINES = 12;

/** `top` is where a capture would start it. `name` is the script as the user wrote it. */
export async function declarationOf(name: string, script: string, top: string): Promise<Declaration> {
  const python = hostPython();
  const program = await which(python, {nothrow: true});
  if (!program) throw new InputError(`${name}: ${python} is not installed. Set WORKBOOK_PYTHON to use another Python.`);
  const folder = await mkdtemp(join(tmpdir(), "workbook-new-"));
  try {
    const file = join(folder, "declaration.json");
    const roots = [PYTHON_DIR, top, join(top, "src"), join(top, "python"), join(PYTHON_DIR, "../examples")];
    const env = {
      ...process.env,
      WORKBOOK_DECLARATION: file,
      PYTHONPATH: [...roots, process.env.PYTHONPATH].filter(Boolean).join(delimiter),
      PYTHONDONTWRITEBYTECODE: "1"
    };
    const {ok, stderr} = await $({cwd: top, env, nothrow: true, quiet: true, input: ""})`${program} ${script}`;
    const text = await unlessMissing(file, (path) => readFile(path, "utf8"));
    if (text !== undefined) return declaration.parse(JSON.parse(text));
    if (ok) throw new InputError(`${name}: it never calls kernel_workbook.run, so it declares nothing.`);
    const said = stderr.trim().split("\n").slice(-SHOWN_LINES).join("\n");
    throw new InputError(`${name}: ${python} could not run it. WORKBOOK_PYTHON names another Python.\n${said}`);
  } finally {
    await rm(folder, {recursive: true});
  }
}
