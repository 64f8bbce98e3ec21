import * as Plot from "npm:@observablehq/plot";
import {extent, greatest, groups, scaleLinear, scaleLog} from "npm:d3";
import {formatNumber} from "../../core/format.js";
import {MUTED, PAPER, variantColour} from "../charts/colours.js";
import {GRID, HALO, NARROW, plot, textWidth, tip} from "../charts/plot.js";

export interface Point {
  /** The line that it lies on, and that line's label. */
  series: string;
  x: number;
  estimate: number;
  low?: number | null;
  high?: number | null;
  /** By default, the colour of the variant that `series` names. */
  colour?: string;
  /** A model: dashed, with no dots. */
  modelled?: boolean;
}

export interface Axis {
  /** The quantity, with its unit. */
  label: string;
  log?: boolean;
  format?: (value: number) => string;
  ticks?: number[];
  /** Values that the axis must reach, such as zero. */
  include?: number[];
  /** Lines across the chart: a threshold, a ceiling, the selected setting. */
  rules?: {value: number; label?: string}[];
}

interface LineOptions {
  width: number;
  height?: number;
  x: Axis;
  y: Axis;
  /** Further marks, drawn under the lines. */
  marks?: Plot.Markish[];
}

const LABEL_GAP = 14;
const MARGIN = {marginTop: 28, marginBottom: 42};

function scaleOf({log, include = [], rules = []}: Axis, values: number[], range: number[], padding: number) {
  const scale = log ? scaleLog() : scaleLinear();
  const [low = 1, high = 1] = extent([...values, ...include, ...rules.map(({value}) => value)]);
  scale.domain(low === high ? [low * 0.9, high * 1.1 || 1] : [low, high]);
  return scale.domain([low === 0 ? 0 : scale.invert(-padding), scale.invert(1 + padding)]).range(range);
}

/** A logarithmic axis is marked at 1, 2 and 5 where there is room, else at the powers of ten. */
function ticksOf({ticks, log}: Axis, scale: {ticks(count: number): number[]}, count: number): number[] {
  if (ticks) return ticks;
  const all = scale.ticks(log ? 20 : count);
  const leading = (digits: string): number[] =>
    all.filter((tick) => new RegExp(`^[${digits}]e`).test(tick.toExponential()));
  if (!log) return all;
  return leading("125").length < 3 ? scale.ticks(count) : leading(leading("125").length > count + 3 ? "1" : "125");
}

/** Lines with their intervals as bands, each labelled at its end. */
export function lineChart(
  given: Point[],
  {width, height = width < NARROW ? 290 : 340, x, y, marks = []}: LineOptions
): Element {
  const formatX = (value: number): string => (x.format ?? formatNumber)(value);
  const formatY = (value: number): string => (y.format ?? formatNumber)(value);
  const points = given
    .map((point) => ({...point, colour: point.colour ?? variantColour(point.series)}))
    .sort((a, b) => a.x - b.x);
  const values = points.flatMap(({estimate, low, high}) => [estimate, low ?? estimate, high ?? estimate]);
  const scaleY = scaleOf(y, values, [height - MARGIN.marginBottom, MARGIN.marginTop], 0.05);
  const scaleX = scaleOf(
    x,
    points.map((point) => point.x),
    [0, 1],
    0.025
  );

  let floor = -Infinity;
  const labels = groups(points, ({series}) => series)
    .flatMap(([, line]) => greatest(line, (point) => point.x) ?? [])
    .sort((a, b) => b.estimate - a.estimate)
    .map((point) => {
      floor = Math.max(scaleY(point.estimate), floor + LABEL_GAP); // labels keep their order, and never overlap
      return {...point, y: scaleY.invert(floor)};
    });

  const ticksY = ticksOf(y, scaleY, 5);
  const title = ({series, x: at, estimate, low, high}: Point): string =>
    `${series}\n${x.label}: ${formatX(at)}\n${formatY(estimate)}${low != null && high != null ? ` (95%: ${formatY(low)} to ${formatY(high)})` : ""}`;
  const [measured, modelled] = [points.filter((point) => !point.modelled), points.filter((point) => point.modelled)];
  const line = {x: "x", y: "estimate", z: "series", stroke: "colour"};
  const rule = {stroke: MUTED, strokeDasharray: "2 3"};
  return plot({
    ...{width, height, ...MARGIN},
    marginLeft: textWidth(ticksY.map(formatY)) + 14,
    marginRight: Math.min(width * 0.3, textWidth(labels.map(({series}) => series)) + 12),
    x: {type: x.log ? "log" : "linear", domain: scaleX.domain()},
    y: {type: y.log ? "log" : "linear", domain: scaleY.domain()},
    marks: [
      // A tick format would be thinned out on a logarithmic axis, and a text channel is not.
      Plot.axisX(ticksOf(x, scaleX, width / 130), {
        text: formatX,
        label: x.label,
        labelAnchor: "center",
        labelArrow: false
      }),
      Plot.axisY(ticksY, {text: formatY, tickSize: 0, label: y.label, labelArrow: false}),
      Plot.gridY(ticksY, GRID),
      Plot.ruleX(x.rules ?? [], {x: "value", ...rule}),
      Plot.ruleY(y.rules ?? [], {y: "value", ...rule}),
      ...marks,
      Plot.areaY(measured, {x: "x", y1: "low", y2: "high", z: "series", fill: "colour", fillOpacity: 0.2}),
      Plot.line(modelled, {...line, strokeDasharray: "5 4", strokeWidth: 1.25}),
      Plot.line(measured, {...line, strokeWidth: 2}),
      Plot.dot(measured, {x: "x", y: "estimate", fill: "colour", stroke: PAPER, r: 4}),
      Plot.text(x.rules ?? [], {x: "value", text: "label", frameAnchor: "top", fill: MUTED, ...HALO}),
      Plot.text(y.rules ?? [], {y: "value", text: "label", frameAnchor: "left", dx: 4, dy: -8, fill: MUTED, ...HALO}),
      Plot.text(labels, {y: "y", text: "series", fill: "colour", frameAnchor: "right", textAnchor: "start", dx: 4}),
      tip(points, Plot.pointer({x: "x", y: "estimate"}), title)
    ]
  });
}
