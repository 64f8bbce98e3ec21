// A control may drive figures far down the page. Those outside the window hold their place, and are filled afterwards.

import {drawLater, drawNow} from "./drawing-queue.js";

/** By id: the figure that was made last, and its height when it was last seen to be outside the window. */
const places = new Map<string, {box: HTMLElement; heightOutOfView?: number}>();

export function figureBox(id: string, contents: () => Node): HTMLElement {
  const box = Object.assign(document.createElement("figure"), {className: "figure", id});
  const place = {...places.get(id), box};
  places.set(id, place);
  const isGone = (): boolean => !box.isConnected && places.get(id) !== place;
  const fill = (): void => box.append(contents());

  if (place.heightOutOfView) {
    box.style.height = `${place.heightOutOfView}px`;
    drawLater(box, () => isGone() || fill());
  } else fill();

  const view = new IntersectionObserver((entries) => {
    if (isGone()) return view.disconnect();
    const {isIntersecting, boundingClientRect} = entries.at(-1) as IntersectionObserverEntry;
    place.heightOutOfView = isIntersecting ? undefined : boundingClientRect.height;
    if (isIntersecting) drawNow(box);
  });
  view.observe(box);
  return box;
}
