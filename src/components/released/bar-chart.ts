import * as Plot from "npm:@observablehq/plot";
import {formatNumber} from "../../core/format.js";
import {INK, MUTED} from "../charts/colours.js";
import {GRID, HALO, NARROW, plot, textWidth} from "../charts/plot.js";

export interface Bar {
  label: string;
  /** Bars of one group stand together under its name. */
  group?: string;
  estimate: number;
  low?: number | null;
  high?: number | null;
  colour: string;
  /** Drawn as an outline, as reported and modelled values are. */
  hollow?: boolean;
  /** Follows the value at the bar's end. */
  remark?: string;
}

interface BarOptions {
  width: number;
  /** The quantity, with its unit. */
  axis: string;
  format?: (value: number) => string;
}

const ROW_HEIGHT = 26;

/** Horizontal bars from zero, in the order given, each with its interval and its value. */
export function barChart(bars: Bar[], {width, axis, format = formatNumber}: BarOptions): Element {
  const headings: {group: string; y: number}[] = [];
  let y = 0;
  const rows = bars.map((bar) => {
    if (bar.group !== undefined && bar.group !== headings.at(-1)?.group) {
      headings.push({group: bar.group, y: y + (y > 0 ? 0.75 : 0.45)});
      y += y > 0 ? 1.2 : 0.9;
    }
    const value = format(bar.estimate);
    const interval =
      bar.low != null && bar.high != null ? `\n95% interval ${format(bar.low)} to ${format(bar.high)}` : "";
    const title =
      `${[bar.group, bar.label].filter(Boolean).join(": ")}\n${value}${interval}\n${bar.remark ?? ""}`.trim();
    const text = bar.remark ? `${value}${width < NARROW ? "\n" : " · "}${bar.remark}` : value;
    y += 1;
    return {...bar, y: y - 0.5, text, title, end: Math.max(bar.estimate, bar.high ?? 0)};
  });
  const marginLeft = Math.min(width * 0.36, textWidth(rows.map(({label}) => label)) + 12);
  const marginRight = Math.min(width * 0.36, textWidth(rows.map(({text}) => text)) + 10);
  const rowHeight = ROW_HEIGHT + (width < NARROW && rows.some(({remark}) => remark) ? 8 : 0);
  const ticks = Math.max(2, (width - marginLeft - marginRight) / 110);
  return plot({
    ...{width, marginLeft, marginRight, marginTop: 4, marginBottom: 42, height: y * rowHeight + 46},
    x: {
      label: axis,
      labelAnchor: "center",
      labelArrow: false,
      ticks,
      tickFormat: (tick) => (tick ? format(tick).replace(/(\.\d*?[1-9])0+\b|\.0+\b/, "$1") : "0")
    },
    y: {domain: [y, 0], axis: null},
    marks: [
      Plot.gridX({...GRID, ticks}),
      Plot.rect(rows, {
        ...{x1: 0, x2: "estimate", y1: (row) => row.y - 0.3, y2: (row) => row.y + 0.3},
        ...{fill: "colour", stroke: "colour"},
        fillOpacity: (row) => (row.hollow ? 0.14 : 1)
      }),
      Plot.ruleY(rows, {y: "y", x1: "low", x2: "high", stroke: INK, strokeWidth: 1.5, marker: "tick"}),
      Plot.ruleX([0], {stroke: MUTED}),
      Plot.text(rows, {
        ...{x: 0, y: "y", text: "label", textAnchor: "end", dx: -8},
        lineWidth: (marginLeft - 4) / 11.2
      }),
      Plot.text(rows, {x: "end", y: "y", text: "text", textAnchor: "start", dx: 7, fill: INK, ...HALO}),
      Plot.text(headings, {
        ...{y: "y", text: "group", frameAnchor: "left", dx: -marginLeft, fontWeight: 600},
        ...{...HALO, strokeWidth: 8, fill: INK}
      }),
      Plot.tip(rows, Plot.pointerY({x: "estimate", y: "y", title: "title"}))
    ],
    opacity: {type: "identity"}
  });
}
