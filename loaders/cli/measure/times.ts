// What `capture --scratch` prints, since it leaves no run to look at.

import {AGAINST, type AgainstChange, againstChanges} from "../../../src/core/compare/against.js";
import {formatMeasure, formatRatio} from "../../../src/core/format.js";
import {cellsOf, speedMetric, summarize} from "../../../src/core/runs/cells.js";
import {isFact} from "../../../src/core/runs/metrics.js";
import {describeParams, encodeParams} from "../../../src/core/runs/params.js";
import type {Run} from "../../../src/core/runs/run.js";
import {printJson, printTable} from "../print.js";

type Against = Omit<AgainstChange, "variant" | "params" | "new_ns" | "new_value">;

/** The one of speed, or else the first that a command gave for a variant that it checked. */
function shownMetric(run: Run): {metric: string; unit: string} | undefined {
  const speed = speedMetric(run);
  const checked = new Set(run.checks.map(({variant}) => variant));
  return (
    run.measurements.find(({metric}) => metric === speed) ??
    run.measurements.find(({metric, variant}) => checked.has(variant) && !metric.startsWith(AGAINST) && !isFact(metric))
  );
}

export function timesOf(run: Run) {
  const shown = shownMetric(run);
  if (!shown) return [];
  const {metric, unit} = shown;
  const changes = new Map<string, Against>(
    againstChanges(run)
      .filter((change) => change.metric === metric)
      .map(({variant, params, new_ns: _, new_value: __, ...change}) => [variant + encodeParams(params), change])
  );
  return cellsOf(run, metric).map((cell) => ({
    finding: run.info.experiment,
    gpu: run.info.gpu,
    variant: cell.variant,
    params: cell.params,
    unit,
    ...summarize(cell),
    against: changes.get(cell.variant + encodeParams(cell.params))
  }));
}

const againstColumns = (against?: Against): Record<string, string> => ({
  before: against ? formatMeasure(against.old_value, against.unit) : "",
  "now / before": against ? formatRatio(against.estimate) : "",
  verdict: against?.verdict ?? ""
});

/** A finding that times nothing gets its checks printed instead. */
export function printTimes(runs: Run[], json?: boolean): void {
  const times = runs.flatMap(timesOf);
  const compared = times.some(({against}) => against);
  if (json) printJson(times);
  else if (times.length === 0)
    printTable(
      runs.flatMap(({checks}) => checks.map(({variant, params, error, passed}) => ({variant, params, error, passed})))
    );
  else {
    printTable(
      times.map(({variant, params, unit, estimate, low, high, against}) => ({
        variant,
        params: describeParams(params),
        median: formatMeasure(estimate, unit),
        "95% interval":
          low === null || high === null ? "" : `${formatMeasure(low, unit)} to ${formatMeasure(high, unit)}`,
        ...(compared && againstColumns(against))
      }))
    );
  }
}
