import { posix } from "node:path";
import { type ToolResult, ToolsRan } from "../../agents/facts.ts";
import { isFact } from "../../core/facts.ts";
import { rounded } from "../../steps/committee/balance.ts";
import type { Measurement } from "../../steps/committee/measure.ts";
import type { Entry } from "../reader.ts";

const editingTools = ["write_file", "edit_file", "delete_file"];

/**
 * The share of `paths` that either model had read before the reply that made the first edit.
 * Undefined when the journal shows no edit, as with an external agent, which uses tools of its own.
 */
export function readingBeforeWriting(
  journal: readonly Entry[],
  paths: readonly string[],
): Measurement | undefined {
  const turns = journal.flatMap(({ event }) =>
    event.type === "fact" && isFact(event, ToolsRan) ? [event.data.results] : [],
  );
  const firstEdit = turns.findIndex((results) => results.some(({ tool }) => editingTools.includes(tool)));
  if (firstEdit === -1) return undefined;
  const before = turns.slice(0, firstEdit).flat();
  const unread = paths.filter((path) => !before.some((result) => shows(result, path)));
  return {
    score: rounded(100 * (1 - unread.length / paths.length)),
    feedback: unread.length > 0 ? `Not read before the first edit: ${unread.join(", ")}.` : "",
    failed: false,
  };
}

function shows({ tool, view, subject, failed }: ToolResult, path: string): boolean {
  if (failed) return false;
  if (tool !== "run_command") return view?.path === path;
  const named = subject.includes(path) || subject.includes(`${posix.dirname(path)}/*`);
  return named && /\b(cat|nl|sed|head|tail)\b/.test(subject);
}
