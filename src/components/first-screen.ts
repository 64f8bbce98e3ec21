/**
 * Resolves once a finding's opening, or an error in its place, has been painted. Framework runs every cell that is
 * ready before it lets the browser paint, so a page awaits this in the cell that imports what lies further down.
 */
export async function firstScreen(): Promise<void> {
  do await new Promise((frame) => requestAnimationFrame(() => setTimeout(frame)));
  while (!document.querySelector(".opening, .observablehq--error"));
}
