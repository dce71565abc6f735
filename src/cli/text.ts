export { describeCost, dollars } from "../client/money.ts";

/** Text from a task, a model or a gate must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, "");
}

/** One word for a shell, in a command that the user is told to type. */
export function shellWord(text: string): string {
  return /^[\p{L}\p{N}_./:@+=-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Columns as wide as their longest cell. The last may hold anything, since nothing lines up after it. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((max, row) => Math.max(max, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}
