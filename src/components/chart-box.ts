// The box that a chart is drawn in. Drawing a page's every chart takes many frames, so those in the window come first.

import {html} from "npm:htl";
import {chartHolder} from "./chart-holder.js";
import {drawLater, drawNow, isWaiting} from "./drawing-queue.js";

type Draw = (width: number) => Element;

export type ChartBox = HTMLElement & {redraw(): void};

/** What a figure's last box was like. Where a figure is made anew, its box must not shake the page. */
interface Place {
  box: HTMLElement;
  width: number;
  height: number;
  inView: boolean;
}

const FIRST_HEIGHT = 300;

const places = new Map<string, Place>();
let anyDrawn = false;

/** Holds a chart as wide as itself. It is `aria-busy` until the chart is drawn. `id` names it on the page. */
export function chartBox(id: string, draw: Draw): ChartBox {
  const box = html`<div class="chart"></div>`;
  const show = chartHolder(box);
  const place = {
    ...(places.get(id) ?? {width: 0, height: FIRST_HEIGHT, inView: false}),
    box
  };
  places.set(id, place);
  const isGone = (): boolean => !box.isConnected && places.get(id)?.box !== box;
  const fill = (): void => {
    place.width ||= box.clientWidth || document.querySelector("main")?.clientWidth || 640;
    anyDrawn = true;
    show(draw(place.width));
  };
  const fillLater = (): void => {
    if (!isGone()) fill();
  };

  if (place.inView) fill();
  else {
    box.style.height = `${place.height}px`;
    drawLater(box, fillLater);
    // An observer would report the page's first chart a frame late. The caller has placed it by the next microtask.
    if (!anyDrawn)
      queueMicrotask(() => box.isConnected && box.getBoundingClientRect().top < innerHeight && drawNow(box));
  }

  const view = new IntersectionObserver((entries) => {
    if (isGone()) return view.disconnect();
    place.inView = entries.at(-1)?.isIntersecting ?? false;
    if (place.inView) drawNow(box);
  });
  const size = new ResizeObserver(() => {
    if (isGone()) return size.disconnect();
    if (box.clientWidth === 0) return;
    place.height = box.clientHeight;
    if (box.clientWidth === place.width) return;
    place.width = box.clientWidth;
    if (isWaiting(box)) return;
    drawLater(box, fillLater);
    if (place.inView) requestAnimationFrame(() => drawNow(box));
  });
  view.observe(box);
  size.observe(box);

  function redraw(): void {
    if (place.inView && !isWaiting(box)) fill();
    else drawLater(box, fillLater);
  }
  return Object.assign(box, {redraw});
}
