import {create, type Selection} from "npm:d3";

/** An empty SVG for D3 to draw in, in the charts' size of type. */
export function blankDrawing(width: number, height: number): Selection<SVGSVGElement, undefined, null, undefined> {
  return create("svg")
    .attr("width", width)
    .attr("height", height)
    .attr("viewBox", [0, 0, width, height])
    .attr("font-size", 12);
}
