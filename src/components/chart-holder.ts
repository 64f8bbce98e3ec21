// A new chart is patched onto the one that is showing, which is quick, but leaves its tooltips behind. So the new chart
// itself takes over when a pointer arrives.

import {patch} from "./patch.js";

/** A copy of these would not work until a pointer came. */
const MORE_THAN_MARKUP = "canvas, a, button, input, select, textarea, [tabindex]";

/** Gives a function that shows a chart in the box, in place of the last. */
export function chartHolder(box: HTMLElement): (chart: Element) => void {
  const originals = new WeakMap<Element, Element>();
  box.addEventListener("pointerover", (event) => {
    const original = box.firstElementChild && originals.get(box.firstElementChild);
    if (!original) return;
    box.replaceChildren(original);
    // A tap has no later event to raise its tooltip.
    document.elementFromPoint(event.clientX, event.clientY)?.dispatchEvent(new PointerEvent("pointermove", event));
  });
  return (chart) => {
    const shown = box.firstElementChild;
    const isPlain = !chart.matches(MORE_THAN_MARKUP) && !chart.querySelector(MORE_THAN_MARKUP);
    if (shown?.nodeName !== chart.nodeName || !isPlain || box.matches(":hover")) return box.replaceChildren(chart);
    patch(shown, chart);
    originals.set(shown, chart);
  };
}
