// What lies outside the window is drawn a moment later, one piece at a time, so that it takes no frame from a drag.

import {html} from "npm:htl";
import {messageOf} from "../core/errors.js";

const PAUSE_MS = 100;

const waiting = new Map<HTMLElement, () => void>();
let timer: ReturnType<typeof setTimeout> | undefined;

export const isWaiting = (box: HTMLElement): boolean => waiting.has(box);

/** Draws the box at once, if it is waiting. No cell is there to show a failure, so the box does. */
export function drawNow(box: HTMLElement): void {
  const draw = waiting.get(box);
  if (!draw) return;
  waiting.delete(box);
  box.removeAttribute("aria-busy");
  box.removeAttribute("style");
  try {
    draw();
  } catch (error) {
    box.replaceChildren(html`<p class="observablehq--error">${messageOf(error)}</p>`);
    reportError(error);
  }
}

function drawOneByOne(delay: number): void {
  clearTimeout(timer);
  timer = setTimeout(() => {
    const [next] = waiting.keys();
    if (!next) return;
    drawOneByOne(0);
    drawNow(next);
  }, delay);
}

/** Until then the box is `aria-busy`, and keeps any height that it was given. */
export function drawLater(box: HTMLElement, draw: () => void): void {
  box.setAttribute("aria-busy", "true");
  waiting.set(box, draw);
  drawOneByOne(PAUSE_MS);
}

globalThis.addEventListener?.("beforeprint", () => {
  for (const box of waiting.keys()) drawNow(box);
});
