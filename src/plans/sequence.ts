import type { Draft } from "./draft.ts";

/** Past this many tasks on both sides, linking every pair would grow with the square of the plan. */
const MAX_FULLY_LINKED = 16;

export interface Stage {
  /** These may run side by side. */
  readonly drafts: readonly Draft[];
  /** Later stages do not wait for it. */
  readonly optional?: boolean;
}

/** Makes each stage wait for the one before it, with links that grow linearly with the plan. */
export function inSequence(stages: readonly Stage[]): Draft[] {
  let previous: readonly string[] = [];
  // A task ticked out of turn must not release what follows from open work before it.
  let stillOpen: readonly string[] = [];
  let awaited: readonly string[] = [];

  return stages.flatMap(({ drafts, optional }) => {
    const open = drafts.filter((draft) => draft.status !== "done");
    const isWide = Math.min(drafts.length, awaited.length) > MAX_FULLY_LINKED;
    const gate = isWide ? (open.find(isRunnable) ?? open[0] ?? drafts[0]) : undefined;
    const linked = drafts.map((draft) => {
      if (gate && draft !== gate) return { ...draft, follows: [gate.id] };
      return { ...draft, follows: draft.status === "done" ? previous : awaited };
    });
    if (!optional) {
      previous = drafts.map((draft) => draft.id);
      if (open.length > 0) stillOpen = open.map((draft) => draft.id);
      awaited = open.length > 0 ? previous : [...stillOpen, ...previous];
    }
    return linked;
  });
}

function isRunnable({ status = "todo" }: Draft): boolean {
  return status === "todo";
}
