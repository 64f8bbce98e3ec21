import * as Plot from "npm:@observablehq/plot";
import type {Change} from "../../core/compare/change.js";
import {describeChange} from "../../core/compare/markdown.js";
import {formatRatio} from "../../core/format.js";
import {decodeParams, describeParams, withoutShared} from "../../core/runs/params.js";
import {INK, MUTED, verdictColour} from "../charts/colours.js";
import {plotted} from "../figure/plotted.js";

/** Names each cell by what tells it from the others: the parameters that they all share are left out. */
function labeller(changes: Change[]): (change: Change) => string {
  const own = withoutShared(changes.filter(({params}) => params !== "{}").map(({params}) => decodeParams(params)));
  return (change) => {
    const {variant, metric, params} = change;
    const parts = [variant || describeChange(change).kernel, metric !== "duration" && metric];
    return [...parts, describeParams(own(decodeParams(params)))].filter(Boolean).join(" ");
  };
}

/** One ratio a row, with its name above it, so that long names need no margin on a phone. */
export function changeChart(changes: Change[], width: number): Element {
  const y = (_: Change, i: number): number => i;
  const colour = ({verdict}: Change) =>
    verdict === "better" || verdict === "worse" ? verdict : "same or inconclusive";
  const title = (change: Change): string =>
    Object.entries(describeChange(change))
      .map((entry) => entry.join(": "))
      .join("\n");
  const name = {dy: -12, fill: INK, stroke: "var(--paper)", textOverflow: "ellipsis", lineWidth: width / 13} as const;
  // Over a narrow range, a logarithmic axis has hardly a label.
  const wide = changes.some(({ratio}) => Math.abs(Math.log(ratio as number)) > Math.log(5));
  return plotted({
    ...{width, marginLeft: 14, marginRight: 56, marginTop: 4, height: changes.length * 32 + 50},
    x: {
      type: wide ? "log" : "linear",
      label: "B / A",
      ticks: width / 130,
      tickFormat: (tick) => `${Number(tick.toPrecision(3))}×`
    },
    y: {domain: [changes.length - 0.5, -0.9], axis: null},
    color: {
      domain: ["better", "worse", "same or inconclusive"],
      range: [verdictColour("supported"), verdictColour("refuted"), MUTED],
      legend: true
    },
    marks: [
      Plot.ruleY(changes, {y, strokeOpacity: 0.1}),
      Plot.ruleX([1], {stroke: MUTED}),
      Plot.ruleY(changes, {y, x1: "low", x2: "high", stroke: colour, strokeWidth: 2.5}),
      Plot.dot(changes, {y, x: "ratio", fill: colour, r: 4}),
      Plot.text(changes, {y, text: labeller(changes), frameAnchor: "left", ...name}),
      Plot.text(changes, {y, text: ({ratio}) => formatRatio(ratio), frameAnchor: "right", textAnchor: "start", dx: 10}),
      Plot.tip(changes, Plot.pointerY({y, x: "ratio", title}))
    ]
  });
}
