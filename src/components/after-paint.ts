/**
 * Gives the value once the browser has painted. Framework runs every cell that is ready before it lets the browser
 * paint, so a page hands its evidence on through this, and its first screen does not wait for the rest.
 */
export function afterPaint<T>(value: T): Promise<T> {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 0, value)));
}
