// The page's address is its state: the run and every control are read from it and written to it.

const CHANGED = "addresschange";

export function readAddress(key: string): string | null {
  return new URLSearchParams(location.search).get(key);
}

/** The present address with some parameters changed. Null removes one. */
export function addressWith(changes: Record<string, string | null>, hash = location.hash): string {
  const url = new URL(location.href);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(key);
    else url.searchParams.set(key, value);
  }
  url.hash = hash;
  return url.href;
}

/** A reader's choice is a step that Back undoes. Pass `replace` for what the page fills in by itself. */
export function writeAddress(changes: Record<string, string | null>, {replace = false} = {}): void {
  if (Object.entries(changes).every(([key, value]) => readAddress(key) === value)) return;
  history[replace ? "replaceState" : "pushState"](null, "", addressWith(changes));
  dispatchEvent(new Event(CHANGED));
}

/** Calls back after each change, Back and Forward included. Gives a function that stops it. */
export function onAddress(listener: () => void): () => void {
  const stop = new AbortController();
  for (const type of [CHANGED, "popstate"]) addEventListener(type, listener, {signal: stop.signal});
  return () => stop.abort();
}

/** The same, until a control that was on the page has left it. Framework says nothing when it drops a cell's output. */
export function onAddressWhileShown(control: Element, listener: () => void): void {
  let shown = false;
  requestAnimationFrame(() => {
    shown ||= control.isConnected;
  });
  const stop = onAddress(() => {
    if (shown && !control.isConnected) return stop();
    shown ||= control.isConnected;
    listener();
  });
}

/** Yields a parameter now, and again whenever it or one of the `others` changes. */
export async function* followAddress(key: string, ...others: string[]): AsyncGenerator<string | null> {
  const state = (): string => JSON.stringify([key, ...others].map(readAddress));
  for (;;) {
    const seen = state();
    yield readAddress(key);
    while (state() === seen) {
      await new Promise<void>((resolve) => {
        const stop = onAddress(() => resolve(stop()));
      });
    }
  }
}

/** An address within the site, under whatever path it is served. This module is built into `_import/components/page/`. */
export function siteUrl(path: string, parameters: Record<string, string | undefined> = {}): string {
  const url = new URL(path, new URL("../../../", import.meta.url));
  for (const [key, value] of Object.entries(parameters)) if (value !== undefined) url.searchParams.set(key, value);
  return url.href;
}

export const findingUrl = (slug: string, run?: string, anchor?: string): string =>
  siteUrl(`findings/${slug}.html${anchor ? `#${anchor}` : ""}`, {run});
export const runUrl = (run: string): string => siteUrl("run.html", {run});
