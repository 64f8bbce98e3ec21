/** A value in TypeScript, as it would be typed: on one line where that fits. */
export function sourceOf(value: unknown, indent = ""): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const list = Array.isArray(value);
  const nameOf = (key: string): string => (list ? "" : `${/^[a-z]\w*$/i.test(key) ? key : JSON.stringify(key)}: `);
  const parts = Object.entries(value).flatMap(([key, part]) =>
    part === undefined ? [] : nameOf(key) + sourceOf(part, `${indent}  `)
  );
  const line = parts.join(", ");
  const inside = line.length <= 90 ? line : `\n${parts.map((part) => `${indent}  ${part}`).join(",\n")}\n${indent}`;
  return list ? `[${inside}]` : `{${inside}}`;
}
