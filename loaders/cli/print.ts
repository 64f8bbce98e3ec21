export function printJson(value: unknown): void {
  process.stdout.write(`${JSON.stringify(value, null, 2)}\n`);
}

function cellText(value: unknown): string {
  const text =
    value === null || value === undefined ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);
  // Stored text is data: it must not move the cursor or recolour the terminal.
  return text.replaceAll(/\p{Cc}/gu, (character) => JSON.stringify(character).slice(1, -1).replace(character, "?"));
}

/** Aligned columns under the rows' keys. Columns of numbers stand to the right. */
export function printTable(rows: Record<string, unknown>[]): void {
  const columns = Object.keys(rows[0] ?? {}).map((key) => {
    const cells = [key, ...rows.map((row) => row[key])].map(cellText);
    const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), 0);
    const numeric = rows.every((row) => typeof (row[key] ?? 0) === "number");
    return cells.map((cell) => (numeric ? cell.padStart(width) : cell.padEnd(width)));
  });
  const lineAt = (i: number): string => columns.map((cells) => cells[i]).join("  ");
  const lines = columns[0]?.map((_, i) => lineAt(i).trimEnd()) ?? ["No rows."];
  process.stdout.write(`${lines.join("\n")}\n`);
}

export function printLines(lines: string[]): void {
  process.stdout.write(lines.map((line) => `${cellText(line)}\n`).join(""));
}

/** A table under a title, or nothing if it has no rows. */
export function printSection(title: string, rows: Record<string, unknown>[]): void {
  if (rows.length === 0) return;
  printLines(["", title]);
  printTable(rows);
}
