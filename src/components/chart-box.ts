// The box that a chart is drawn in. Drawing a page's every chart takes many frames, so those in the window come first.

import {html} from "npm:htl";
import {messageOf} from "../core/errors.js";

type Draw = (width: number) => Element;

/** What a figure's last box was like. A control makes the figure anew, and its box must not shake the page. */
interface Place {
  box: HTMLElement;
  width: number;
  height: number;
  inView: boolean;
}

const FIRST_HEIGHT = 300;
/** Charts out of view wait this long, so that they take no frame from a drag. */
const PAUSE_MS = 100;

const places = new Map<string, Place>();
const waiting = new Map<HTMLElement, () => void>();
let anyDrawn = false;
let timer: ReturnType<typeof setTimeout> | undefined;

function drawWaiting(box: HTMLElement): void {
  const draw = waiting.get(box);
  waiting.delete(box);
  draw?.();
}

function drawOneByOne(delay: number): void {
  clearTimeout(timer);
  timer = setTimeout(() => {
    const [next] = waiting.keys();
    if (!next) return;
    drawWaiting(next);
    drawOneByOne(0);
  }, delay);
}

globalThis.addEventListener?.("beforeprint", () => {
  for (const box of waiting.keys()) drawWaiting(box);
});

/** Holds a chart as wide as itself. It is `aria-busy` until the chart is drawn. `id` names it on the page. */
export function chartBox(id: string, draw: Draw): HTMLElement {
  const box = html`<div class="chart"></div>`;
  const place = {
    ...(places.get(id) ?? {width: 0, height: FIRST_HEIGHT, inView: false}),
    box
  };
  places.set(id, place);
  const isGone = (): boolean => !box.isConnected && places.get(id)?.box !== box;
  const fill = (): void => {
    place.width ||= box.clientWidth || document.querySelector("main")?.clientWidth || 640;
    anyDrawn = true;
    box.replaceChildren(draw(place.width));
  };
  const fillLater = (): void => {
    if (isGone()) return;
    box.removeAttribute("aria-busy");
    box.removeAttribute("style");
    try {
      fill();
    } catch (error) {
      box.replaceChildren(html`<p class="observablehq--error">${messageOf(error)}</p>`);
      reportError(error);
    }
  };
  const wait = (): void => {
    box.setAttribute("aria-busy", "true");
    waiting.set(box, fillLater);
    drawOneByOne(PAUSE_MS);
  };

  if (place.inView) fill();
  else {
    box.style.height = `${place.height}px`;
    wait();
    // An observer would report the page's first chart a frame late. The caller has placed it by the next microtask.
    if (!anyDrawn)
      queueMicrotask(() => box.isConnected && box.getBoundingClientRect().top < innerHeight && drawWaiting(box));
  }

  const view = new IntersectionObserver((entries) => {
    if (isGone()) return view.disconnect();
    place.inView = entries.at(-1)?.isIntersecting ?? false;
    if (place.inView) drawWaiting(box);
  });
  const size = new ResizeObserver(() => {
    if (isGone()) return size.disconnect();
    if (box.clientWidth === 0) return;
    place.height = box.clientHeight;
    if (box.clientWidth === place.width) return;
    place.width = box.clientWidth;
    if (waiting.has(box)) return;
    wait();
    if (place.inView) requestAnimationFrame(() => drawWaiting(box));
  });
  view.observe(box);
  size.observe(box);
  return box;
}
