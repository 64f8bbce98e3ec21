// A variant whose kernels a Python script compiles on the host. Whatever goes wrong with it costs that variant alone.

import {type Experiment, GENERATOR, type Generated} from "../../../src/core/claims/finding.js";
import {FailureError} from "../../../src/core/errors.js";
import type {Evidence} from "../../store/write.js";
import {hostPython, isOwnFailure, mustRun, notInstalled} from "../hosts/host.js";
import {keepJobs} from "../plan.js";
import type {SourceFiles} from "../sources/sources.js";
import {make} from "./compile.js";
import type {Harness} from "./harness.js";

/** The path of the script's output on the host, and the version of what compiled it. */
export async function generate(
  {bench, gpu}: Pick<Harness, "bench" | "gpu">,
  {script}: Generated,
  files: SourceFiles
): Promise<{path: string; version: string}> {
  const python = hostPython();
  if (notInstalled(await bench.host.run([python, "--version"])))
    throw new FailureError(`${python} is not installed. Set WORKBOOK_PYTHON to use another Python.`);
  const text = files.get(script) as string;
  const copy = `${bench.scratch}/kernels/${script}`;
  await bench.host.put(copy, text);
  const doing = `run kernels/${script}`;
  const version = (await bench.once(copy, () => mustRun(bench.host, doing, [python, copy, "--version"]))).stdout.trim();
  bench.log.progress(`compiling with ${version}`, 0, 1);
  const path = await make(bench, {
    doing,
    inputs: [gpu.arch, text, version],
    extension: "generated",
    command: (output, reach) => [python, reach(copy), gpu.arch, output]
  });
  return {path, version};
}

/** The experiment's generated variant, if any of its jobs is of it. */
export function wantedGenerated({generated, gate, sweep}: Experiment): Generated | undefined {
  const wanted = [...gate, ...sweep].some(({jobs}) => jobs.some(({variant}) => variant === generated?.variant));
  return wanted ? generated : undefined;
}

/**
 * Measures with the experiment's generated variant. If that fails, it measures again without it, and a note says why.
 * A failure that was not the variant's comes back the second time, and stops the capture.
 */
export async function withGenerated<Measured>(
  harness: Harness,
  experiment: Experiment,
  files: SourceFiles,
  measure: (harness: Harness, experiment: Experiment) => Promise<Measured>
): Promise<Measured & Pick<Evidence, "notes" | "sources">> {
  const {gate, sweep} = experiment;
  const generated = wantedGenerated(experiment);
  if (!generated) return {...(await measure(harness, experiment)), notes: [], sources: []};
  try {
    const {path, version} = await generate(harness, generated, files);
    const measured = await measure({...harness, env: {WORKBOOK_GENERATED: path}}, experiment);
    const sources = [{name: GENERATOR, file: `kernels/${generated.script}`, line: 1, text: version}];
    return {...measured, notes: [], sources};
  } catch (error) {
    if (!isOwnFailure(error)) throw error;
    const others = ({variant}: {variant: string}): boolean => variant !== generated.variant;
    const measured = await measure(harness, {
      ...experiment,
      gate: keepJobs(gate, others),
      sweep: keepJobs(sweep, others)
    });
    return {...measured, notes: [{topic: generated.variant, text: error.message}], sources: []};
  }
}
