// Compiled evidence: what the compiler made of each kernel, for each architecture. It needs no GPU.

import {countInstructions} from "../../../src/core/formats/instructions.js";
import {parsePtxasLog} from "../../../src/core/formats/ptxas.js";
import type {RecordOf} from "../../../src/core/formats/records.js";
import {archNumber} from "../../../src/core/models/architectures.js";
import type {Evidence} from "../../store/write.js";
import {isOwnFailure} from "../hosts/host.js";
import {cannotCompile, type Workbench} from "../hosts/workbench.js";
import {COMPILE_FLAGS} from "../method.js";
import {closureOf, nameOf, type SourceFiles} from "../sources/layout.js";
import type {Sources} from "../sources/sources.js";
import {make, targetOf, tracked, unitArguments, virtualOf} from "./compile.js";

type Compiled = Pick<Evidence, "resources" | "instructions" | "notes">;
type Kernel = RecordOf<"kernel">;

/** One unit's PTX, and ptxas's report followed, where the toolkit can list it, by the SASS. */
async function listings(
  bench: Workbench,
  unit: string,
  files: SourceFiles,
  arch: string
): Promise<Record<"ptx" | "report", Uint8Array>> {
  const doing = `compile ${nameOf(unit)} for ${arch}`;
  const ptx = await make(bench, {
    doing,
    inputs: [arch, unit, closureOf(unit, files)],
    extension: "ptx",
    files,
    command: (output) => [
      "nvcc",
      ...COMPILE_FLAGS,
      `-arch=${virtualOf(arch)}`,
      "-ptx",
      ...unitArguments(unit),
      "-o",
      output
    ]
  });
  const {hasCuobjdump} = bench.toolchain;
  const assemble = 'nvcc -Werror all-warnings -arch="$1" -cubin -Xptxas -v "$2" -o "$3.cubin"';
  const report = await make(bench, {
    doing,
    inputs: [ptx, hasCuobjdump],
    extension: "log",
    printed: true,
    // cuobjdump lists SASS only with nvdisasm beside it; where it fails, even half way, the PTX stands alone.
    command: (output, reach) => [
      "sh",
      "-c",
      hasCuobjdump
        ? `${assemble} && { sass=$(cuobjdump -sass "$3.cubin") || sass=; printf '%s\\n' "$sass"; }`
        : assemble,
      "sh",
      targetOf(arch),
      reach(ptx),
      output
    ]
  });
  const [ptxBytes = new Uint8Array(), printed = new Uint8Array()] = await Promise.all([
    bench.host.get(ptx),
    bench.host.get(report)
  ]);
  return {ptx: ptxBytes, report: printed};
}

/** The rows of those kernels in the listings that `kernelNamed` knows. */
export function rowsOfListings(
  {ptx, report}: Record<"ptx" | "report", Uint8Array>,
  arch: string,
  kernelNamed: (name: string) => Pick<Kernel, "variant" | "threads" | "dynamic_smem_bytes"> | undefined
): Omit<Compiled, "notes"> {
  return {
    resources: parsePtxasLog(report).flatMap(({name, registers, static_smem_bytes, ...frame}) => {
      const kernel = kernelNamed(name);
      if (!kernel) return [];
      const {variant, threads, dynamic_smem_bytes} = kernel;
      const spill_bytes = frame.spill_store_bytes + frame.spill_load_bytes;
      return {
        arch,
        name,
        variant,
        threads,
        registers,
        static_smem_bytes,
        dynamic_smem_bytes,
        spill_bytes,
        runtime_ctas_per_sm: null,
        cell: null
      };
    }),
    instructions: (["ptx", "sass"] as const).flatMap((level) =>
      countInstructions(level, {ptx, sass: report}[level]).flatMap((row) => {
        const kernel = kernelNamed(row.name);
        return kernel ? {arch, variant: kernel.variant, level, ...row, cell: null} : [];
      })
    )
  };
}

async function inspect(
  bench: Workbench,
  unit: string,
  files: SourceFiles,
  arch: string,
  kernels: Kernel[]
): Promise<Omit<Compiled, "notes">> {
  const number = archNumber(arch);
  return rowsOfListings(await listings(bench, unit, files, arch), arch, (name) =>
    kernels.find((kernel) => kernel.name === name && kernel.min_arch <= number && number <= kernel.max_arch)
  );
}

export const NO_SASS = {
  topic: "SASS",
  text: "cuobjdump or nvdisasm is not installed, so instructions were read from the PTX alone."
};

/** A unit that does not compile stops the capture only for a `required` architecture. For another, a note says so. */
export async function compiledEvidence(
  bench: Workbench,
  {units, files}: Sources,
  archs: string[],
  kernels: Kernel[],
  required: string[] = archs
): Promise<Compiled> {
  const {toolchain} = bench;
  const withKernels = units.filter(
    (unit) => unit.endsWith(".cu") && closureOf(unit, files).some(([, text]) => /^[^*/\n]*extern "C"/m.test(text))
  );
  const failures: Compiled["notes"] = [];
  const tryToInspect = (unit: string, arch: string) =>
    inspect(bench, unit, files, arch, kernels).catch((error) => {
      if (required.includes(arch) || !isOwnFailure(error)) throw error;
      const text = `${nameOf(unit)} does not compile for ${arch}. Name the finding's architectures in experiment.archs.`;
      failures.push({topic: arch, text});
      return {resources: [], instructions: []};
    });
  const known = archs.filter((arch) => !cannotCompile(toolchain, arch));
  const parts = await tracked(
    bench,
    "reading the compiled code",
    known.flatMap((arch) => withKernels.map((unit) => tryToInspect(unit, arch)))
  );
  const instructions = parts.flatMap((part) => part.instructions);
  const notes = archs
    .filter((arch) => !known.includes(arch))
    .map((arch) => ({topic: arch, text: `${toolchain.compiler} cannot compile for ${arch}.`}))
    .concat(failures);
  if (!instructions.some(({level}) => level === "sass")) notes.push(NO_SASS);
  return {resources: parts.flatMap((part) => part.resources), instructions, notes};
}
