import type { RunView } from "../core/context.ts";
import { defineFact, type Fact } from "../core/facts.ts";
import type { Repository } from "../workspace/types.ts";
import type { Assignment } from "./assignment.ts";
import { type Head, Rejected } from "./facts.ts";
import { headOf } from "./head.ts";

/** The commit ids that label the markers of every rebase that met conflicts. */
export const MarkerLabels = defineFact<readonly string[]>("rebase.labels");

/** Gates do not read every file, and a project may hold markers on purpose, so ours are known by their labels. */
export async function filesWithMarkers(run: RunView<Assignment>, repository: Repository): Promise<string[]> {
  const labels = run.latest(MarkerLabels);
  if (!labels) return [];
  const changes = await repository.changes(run.input.base.commit, headOf(run).commit);
  const isMarker = ({ text }: { text: string }) => labels.includes(/^[<>]+ (\w+)/.exec(text)?.[1] ?? "");
  return changes.filter(({ added }) => added.some(isMarker)).map(({ path }) => path);
}

export function askToResolve(files: readonly string[], { iteration }: Head): Fact {
  const notes = `The change was moved onto a newer base, and conflicts with it in:

${files.map((file) => `- ${file}`).join("\n")}

Between conflict markers, the first side is the base's and the second is this change's. A file with no markers was \
deleted or renamed on one side, or is binary. Keep the intent of both sides, and leave no marker.`;
  return Rejected({ by: "the rebase", notes, iteration });
}
