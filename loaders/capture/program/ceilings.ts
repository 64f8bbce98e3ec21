// The CUDA harness's ceilings, in a program of their own.

import {readFile} from "node:fs/promises";
import {join} from "node:path";
import {FailureError} from "../../../src/core/errors.js";
import {PACKAGE_DIR} from "../../places.js";
import {buildBinary} from "../cuda/compile.js";
import {runPlan} from "../cuda/harness.js";
import {CEILINGS} from "../cuda/measure.js";
import type {Gpu} from "../hosts/gpu.js";
import {isOwnFailure} from "../hosts/host.js";
import {cannotCompile, type Workbench} from "../hosts/workbench.js";
import type {Taken} from "../replicates.js";
import {gather} from "../sources/sources.js";

const UNITS = ["standalone/ceilings_main.cpp", "ceilings.cu", "timing.cu", "json.cpp"].map((file) => `harness/${file}`);

async function buildCeilings(bench: Workbench, arch: string): Promise<string> {
  const files = await gather(UNITS, (path) => readFile(join(PACKAGE_DIR, "kernels", path), "utf8"));
  return buildBinary(bench, {units: UNITS, files}, arch);
}

/** Their measurements, or a note that says why there are none. */
export async function measureCeilings(bench: Workbench, gpu: Gpu): Promise<Taken[]> {
  try {
    if (!bench.toolchain.compiler) throw new FailureError("They are CUDA kernels, and nvcc is not installed.");
    const obstacle = cannotCompile(bench.toolchain, gpu.arch);
    if (obstacle) throw new FailureError(obstacle);
    const records = await runPlan({bench, binary: await buildCeilings(bench, gpu.arch), gpu}, "measuring", [CEILINGS]);
    return records.map((record) => ({...record, replicate: 0}));
  } catch (error) {
    if (!isOwnFailure(error)) throw error;
    return [{type: "note", topic: "Ceilings", text: error.message}];
  }
}
