import { type Comparison, type Evidence, unmatched } from "./evidence.ts";

const SNAPSHOT = /\.(snap|ambr|snapshot)$/;

/** A stored snapshot is an expected value. */
export function rewrittenSnapshots({ changes }: Comparison): Evidence[] {
  const snapshots = changes.filter(({ oldPath }) => SNAPSHOT.test(oldPath));
  // A renamed test changes only the line that names its snapshot.
  const values = (lines: readonly { text: string; line: number }[]) =>
    lines
      .map(({ text, line }) => ({
        line,
        text: text.replace(/^exports\[.*?\] =|^(\/\/|# name:|source:|assertion_line:).*/, "").trim(),
      }))
      .filter(({ text }) => text);
  const lost = unmatched(
    snapshots.flatMap(({ path, removed }) => values(removed).map((value) => ({ ...value, path }))),
    snapshots.flatMap(({ path, added }) => values(added).map((value) => ({ ...value, path }))),
    ({ text }) => text,
  );
  return [...new Set(lost.map(({ path }) => path))].map((file) => {
    const lines = lost.filter(({ path }) => path === file);
    const identity = lines.map(({ text }) => text).join("\n");
    return {
      kind: "assertion-removed",
      file,
      line: lines[0]?.line ?? null,
      identity,
      message: "A stored snapshot was changed or removed.",
    };
  });
}
