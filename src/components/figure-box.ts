// A control may drive figures far down the page. Those outside the window hold their place, and are filled afterwards.

import {drawLater, drawNow} from "./drawing-queue.js";

/** What the figure that was last made under an id is like. */
const places = new Map<string, {outOfView: boolean; height: number}>();

export function figureBox(id: string, contents: () => Node): HTMLElement {
  const box = Object.assign(document.createElement("figure"), {className: "figure", id});
  const place = {outOfView: false, height: 0, ...places.get(id)};
  places.set(id, place);
  const isGone = (): boolean => !box.isConnected && places.get(id) !== place;
  const fill = (): void => box.append(contents());

  if (place.outOfView && place.height > 0) {
    box.style.height = `${place.height}px`;
    drawLater(box, () => isGone() || fill());
  } else fill();

  const view = new IntersectionObserver((entries) => {
    if (isGone()) return view.disconnect();
    place.outOfView = !entries.at(-1)?.isIntersecting;
    if (!place.outOfView) drawNow(box);
  });
  const size = new ResizeObserver((entries) => {
    if (isGone()) return size.disconnect();
    place.height = entries.at(-1)?.contentRect.height ?? 0;
  });
  view.observe(box);
  size.observe(box);
  return box;
}
