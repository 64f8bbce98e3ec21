// A sentence that follows a control may gain or lose a line at each step. What lies below would jump under the
// reader's eye, and the browser would paint it all again.

const widths = new WeakMap<Element, number>();
let observer: ResizeObserver | undefined;

function hold({target, contentRect: {width, height}}: ResizeObserverEntry): void {
  const {style} = target as HTMLElement;
  const isResized = width !== (widths.get(target) ?? width);
  widths.set(target, width);
  // Changing a size inside the observer's callback is an error.
  if (isResized) requestAnimationFrame(() => style.removeProperty("min-height"));
  else style.minHeight = `${height}px`;
}

/** From now on, each live paragraph keeps the most height that it has had at its present width. */
export function steadySentences(): void {
  observer ??= new ResizeObserver((entries) => entries.forEach(hold));
  for (const sentence of document.querySelectorAll("main p[aria-live]")) observer.observe(sentence);
}
