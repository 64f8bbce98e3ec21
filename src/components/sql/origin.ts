// Where a query's rows came from. Figures import this, so it loads nothing of DuckDB or Arrow.

import type {Source} from "../figure/sources.js";

export interface Origin {
  /** The SQL page, running that very query on the same runs. */
  url: string;
  /** The kinds, GPUs and runs of its rows. */
  sources: Source[];
}

const origins = new WeakMap<object, Origin>();
const inFlight = new Set<Promise<unknown>>();

/** Undefined for anything but a table that `sql` or `sqlFor` returned. */
export function originOf(table: unknown): Origin | undefined {
  return origins.get(table as object);
}

/** Gives a query's table, and remembers its origin. Meanwhile the page is marked, so that a waiting chart says so. */
export function traced<Table extends object>(answer: Promise<{table: Table; origin: Origin}>): Promise<Table> {
  const mark = () => document.documentElement.toggleAttribute("data-querying", inFlight.size > 0);
  inFlight.add(answer);
  mark();
  return answer
    .finally(() => inFlight.delete(answer) && mark())
    .then(({table, origin}) => {
      origins.set(table, origin);
      return table;
    });
}

/** Resolves when no query is in flight. */
export async function queriesSettled(): Promise<void> {
  while (inFlight.size > 0) await Promise.allSettled(inFlight);
}
