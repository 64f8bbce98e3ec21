// The box that a figure stands in. A control may drive figures far down the page: those outside the window hold their
// place, and are filled afterwards.

import {drawLater, drawNow, isWaiting} from "./drawing-queue.js";

/** Gives what the box is to hold, or nothing where it has brought what the box holds up to date. */
type Contents = (box: HTMLElement) => Node | undefined;

/** What the figure that was last made under an id is like. */
interface Place {
  box: HTMLElement;
  outOfView: boolean;
  height: number;
}

const places = new Map<string, Place>();
let keepsBoxes = false;

const isGone = (box: HTMLElement): boolean => !box.isConnected && places.get(box.id)?.box !== box;

function newPlace(id: string, last?: Place): Place {
  const box = Object.assign(document.createElement("figure"), {className: "figure", id});
  const place = {outOfView: false, height: 0, ...last, box};
  const view = new IntersectionObserver((entries) => {
    if (isGone(box)) return view.disconnect();
    place.outOfView = !entries.at(-1)?.isIntersecting;
    if (!place.outOfView) drawNow(box);
  });
  const size = new ResizeObserver((entries) => {
    if (isGone(box)) return size.disconnect();
    place.height = entries.at(-1)?.contentRect.height ?? 0;
  });
  view.observe(box);
  size.observe(box);
  places.set(id, place);
  return place;
}

export function figureBox(id: string, contents: Contents): HTMLElement {
  const last = places.get(id);
  const {box, outOfView, height} = keepsBoxes && last?.box.isConnected ? last : newPlace(id, last);
  const fill = (): void => {
    const made = isGone(box) ? undefined : contents(box);
    if (made) box.replaceChildren(made);
  };
  if ((outOfView && height > 0) || isWaiting(box)) {
    if (!box.hasChildNodes()) box.style.height = `${height}px`;
    drawLater(box, fill);
  } else fill();
  return box;
}

/** By its first figure, what a cell last displayed. */
const displayed = new WeakMap<Node, Node[]>();

/**
 * Displays the figures that a control drives. Where the page shows them already, they stay and only their differences
 * are drawn, which is much quicker. Pass the cell's own `display`, and call that nowhere else in the cell.
 */
export function redraw(display: (node: Node) => unknown, make: () => Node | Node[]): void {
  let figures: Node[];
  keepsBoxes = true;
  try {
    figures = [make()].flat();
  } finally {
    keepsBoxes = false;
  }
  const [first = document.createDocumentFragment()] = figures;
  const last = displayed.get(first);
  if (last?.length === figures.length && last.every((node, i) => node === figures[i] && node.isConnected)) return;
  displayed.set(first, figures);
  for (const node of [first, ...figures.slice(1)]) display(node);
}
