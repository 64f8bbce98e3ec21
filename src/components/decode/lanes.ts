// A drawing of CTAs in time, with a row for each SM. The wave model and a recorded launch are drawn alike.

import {axisBottom, max, scaleLinear, select} from "npm:d3";
import type {PlacedSpan} from "../../core/models/spans.js";
import {INK, MUTED} from "../colours.js";
import {blankDrawing} from "../drawing.js";

export interface Lanes {
  title: string;
  subtitle: string;
  spans: PlacedSpan[];
  sms: number;
  ctasPerSm: number;
  colour: string;
  /** Where the time axis ends, and how it reads. */
  until: number;
  axis: string;
  format: (time: number) => string;
  height?: number;
}

const MARGIN = {top: 40, right: 10, bottom: 38, left: 34};
export const COMBINE_COLOUR = INK;
/** The tail is labelled where the SMs below this share of the rows leave room for the word. */
const IDLE_LABEL_ROW = 0.82;
const IDLE_LABEL_WIDTH = 28;
const IDLE_COLOUR = "var(--rule)";

export function laneDrawing(lanes: Lanes, width: number): Element {
  const {title, subtitle, spans, sms, ctasPerSm, colour, until, axis, format, height = 300} = lanes;
  const x = scaleLinear([0, until], [MARGIN.left, width - MARGIN.right]);
  const y = scaleLinear([0, sms], [MARGIN.top, height - MARGIN.bottom]);
  const rowHeight = y(1) - y(0);
  const drawing = blankDrawing(width, height);
  const text = (left: number, top: number, words: string, anchor = "start") =>
    drawing.append("text").attr("x", left).attr("y", top).attr("text-anchor", anchor).attr("fill", MUTED).text(words);

  text(0, 13, title).attr("fill", INK).attr("font-weight", 600);
  text(0, 29, subtitle);
  text(MARGIN.left - 5, y(0) + 9, "1", "end");
  text(MARGIN.left - 5, y(sms / 2) + 4, "SM", "end");
  text(MARGIN.left - 5, y(sms), String(sms), "end");
  text(x(until / 2), height - 3, axis, "middle").attr("fill", INK);
  drawing
    .append("g")
    .attr("transform", `translate(0,${y(sms)})`)
    .call(
      axisBottom<number>(x)
        .ticks(width / 75)
        .tickFormat((time) => (time ? format(time) : "0"))
    )
    .attr("font-size", null)
    .attr("font-family", null)
    .select(".domain")
    .remove();
  drawing
    .append("rect")
    .attr("x", x(0))
    .attr("y", y(0))
    .attr("width", x(max(spans, ({end}) => end) ?? 0) - x(0))
    .attr("height", y(sms) - y(0))
    .attr("fill", IDLE_COLOUR)
    .attr("fill-opacity", 0.7);

  // A row may be thinner than a pixel. Crisp edges keep neighbours from leaving seams that would look like idle time.
  drawing
    .append("g")
    .attr("shape-rendering", "crispEdges")
    .selectAll("rect")
    .data(spans)
    .join("rect")
    .attr("data-cta", ({combine}) => (combine ? "combine" : "main"))
    .attr("x", ({start}) => x(start))
    .attr("y", ({row, slot}) => y(row + slot / ctasPerSm))
    .attr("width", ({start, end}) => Math.max(1, x(end) - x(start)))
    .attr("height", ({combine}) => (combine ? rowHeight : rowHeight / ctasPerSm))
    .attr("fill", ({combine}) => (combine ? COMBINE_COLOUR : colour))
    .attr("fill-opacity", ({combine, turn}) => (combine || turn % 2 === 0 ? 1 : 0.6))
    // There may be thousands, so each gets its tooltip when it is first pointed at.
    .on("pointerenter", (event: PointerEvent, {combine, cta, sm, turn, start, end}) => {
      const words = `${combine ? "Combine" : `Wave ${turn + 1}`}: CTA ${cta} on SM ${sm}, from ${format(start)} to ${format(end)}`;
      select(event.currentTarget as SVGElement)
        .selectAll("title")
        .data([words])
        .join("title")
        .text(words);
    });

  const ends = spans.filter(({combine}) => !combine);
  const last = max(ends, ({end}) => end) ?? 0;
  const idleFrom = max(ends, ({row, end}) => (row >= sms * IDLE_LABEL_ROW - 1 ? end : 0)) ?? 0;
  if (x(last) - x(idleFrom) > IDLE_LABEL_WIDTH) text(x((idleFrom + last) / 2), y(sms) - 8, "idle", "middle");
  return drawing.node() as SVGSVGElement;
}
