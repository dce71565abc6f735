import type { GateSettings } from "../../config/settings.ts";
import type { FileChange } from "../../workspace/types.ts";
import type { CommitFiles } from "../imports/commit-files.ts";
import { clip } from "../results.ts";
import type { Finding } from "../verdict.ts";

export interface Comparison {
  readonly before: CommitFiles;
  readonly after: CommitFiles;
  readonly changes: readonly FileChange[];
  readonly settings: GateSettings;
  /** Names, without versions. */
  readonly allowedPackages: readonly string[];
}

export interface Edit extends FileChange {
  readonly oldText: string;
  readonly newText: string;
}

/** A finding before it has its id. */
export interface Evidence extends Omit<Finding, "id"> {
  /** What makes this weakening the same one on another commit. Never a line number. */
  readonly identity: string;
}

/** The identity holds the new value, so that approving one change does not approve the next. */
export function configEvidence(
  file: string,
  line: number | null,
  identity: unknown,
  message: string,
): Evidence {
  return { kind: "gate-config", file, line, identity: JSON.stringify(identity), message };
}

/** Pairs items off one to one by each key in turn, and returns those of `items` that found no partner. */
export function unmatched<T>(
  items: readonly T[],
  others: readonly T[],
  ...keys: ((item: T) => string)[]
): T[] {
  const [key, ...laterKeys] = keys;
  if (!key) return [...items];
  const waiting = Map.groupBy(others, key);
  const left = items.filter((item) => waiting.get(key(item))?.shift() === undefined);
  return unmatched(left, [...waiting.values()].flat(), ...laterKeys);
}

export function excerpt(text: string): string {
  return clip(text.replaceAll(/\s+/g, " ").trim(), 160);
}
