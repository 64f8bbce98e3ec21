import * as Plot from "npm:@observablehq/plot";

export const NARROW = 520;
/** Enough for a label at the charts' size, without measuring it. */
export const CHARACTER_WIDTH = 6.4;

export const textWidth = (labels: string[]): number =>
  Math.max(0, ...labels.flatMap((label) => label.split("\n")).map(({length}) => length)) * CHARACTER_WIDTH;

/** Plot, in the site's type. Colours are given as they are, from colours.ts, unless `color` says otherwise. */
export function plot(options: Plot.PlotOptions): Element {
  const style = {fontSize: "12px", overflow: "visible"};
  return Plot.plot({className: "plot", color: {type: "identity"}, style, ...options});
}

/** A quiet grid, behind the marks. */
export const GRID = {stroke: "var(--rule)", strokeOpacity: 1};

/** Keeps a label legible where it crosses a line. */
export const HALO = {stroke: "var(--paper)", strokeWidth: 4};

/** A tooltip for the row that `pointer` picks. Its text is written only when it is shown. */
export function tip<Row>(rows: Row[], pointer: Plot.TipOptions, title: (row: Row) => string): Plot.Markish {
  return Plot.tip(rows, {...pointer, title: Plot.identity, format: {title}});
}

/** An axis's ticks in this format, with a bare 0. */
export const tickOf =
  (format: (value: number) => string) =>
  (tick: number): string =>
    tick ? format(tick) : "0";
