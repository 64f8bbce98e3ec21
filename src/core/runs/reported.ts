import {THROUGHPUT} from "./metrics.js";
import {matches, type Params} from "./params.js";

/** A figure that the team wrote down. Each is a single reading. */
export interface Reported {
  variant: string;
  params: Readonly<Record<string, number>>;
  metric: string;
  value: number;
  unit: string;
  gpu: string;
  setup: string;
  credit: string;
}

export interface ReportedSelector {
  variant: string;
  where?: Params;
  /** Serving throughput, unless named. */
  metric?: string;
}

export function reportedValue(
  table: Reported[],
  {variant, where = {}, metric = THROUGHPUT}: ReportedSelector
): number | undefined {
  return table.find((row) => row.variant === variant && row.metric === metric && matches(row.params, where))?.value;
}

/** One reported figure over another. The readings carry about three digits, so the ratio keeps three. */
export function reportedRatio(
  table: Reported[],
  {of, over}: {of: ReportedSelector; over: ReportedSelector}
): number | undefined {
  const [numerator, denominator] = [reportedValue(table, of), reportedValue(table, over)];
  return numerator === undefined || !denominator ? undefined : Number((numerator / denominator).toPrecision(3));
}
