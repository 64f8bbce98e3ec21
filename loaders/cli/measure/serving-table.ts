// A serving run's variants, each against the first.

import {describeFailures} from "../../../src/core/compare/failures.js";
import {formatDuration, formatReading} from "../../../src/core/format.js";
import type {Run} from "../../../src/core/runs/run.js";
import {gainOver, loadResults, variantsOf} from "../../../src/core/serving/results.js";
import {printLines, printTable} from "../print.js";

export function comparisonOf(run: Run) {
  const [baseline = ""] = variantsOf(run);
  const results = loadResults(run).map((result) => {
    const {variant, max_concurrency, throughput, read, failed} = result;
    const latencies = ["median_ttft", "p99_ttft", "median_tpot", "p99_tpot"].map((name) => [name, read(name) ?? null]);
    return {
      ...{variant, max_concurrency, output_tokens_per_s: throughput, speedup: gainOver(run, baseline, result) ?? null},
      ...{latency_ns: Object.fromEntries(latencies), failed_requests: failed}
    };
  });
  const {experiment: finding, run_id, gpu} = run.info;
  return {finding, run_id, gpu, baseline, results, failures: describeFailures(run)};
}

export function printServing(run: Run): void {
  const {baseline, results, failures} = comparisonOf(run);
  const time = (latency: {estimate: number} | null): string => (latency ? formatDuration(latency.estimate) : "");
  if (failures.length > 0) printLines(failures.map((failure) => `FAILED: ${failure}`));
  if (results.length === 0) return;
  printTable(
    results.map(({variant, max_concurrency, output_tokens_per_s, speedup, latency_ns, failed_requests}) => ({
      ...{concurrency: max_concurrency, variant, "output tokens/s (95%)": formatReading(output_tokens_per_s, "")},
      ...{[`over ${baseline}`]: speedup && formatReading(speedup, "×"), verdict: speedup?.verdict},
      ...{"first token": time(latency_ns.median_ttft), "per token": time(latency_ns.median_tpot)},
      "failed requests": failed_requests
    }))
  );
}
