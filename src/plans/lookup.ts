import { distance } from "fastest-levenshtein";
import { taskKey } from "./ids.ts";

/** The letters that a key starts with: `task` in `task-105`, and none in `1-2`. */
export function familyOf(key: string): string {
  return /^task-|^\D*/.exec(key)?.[0].replace(/-$/, "") ?? "";
}

function numberOf(key: string): string {
  return key.replace(/^\D*/, "");
}

/** Finds a plan's ids by the ways that people abbreviate them. */
export class IdLookup {
  readonly #byKey = new Map<string, string>();
  readonly #byNumber = new Map<string, string[]>();
  readonly #families = new Set<string>();

  constructor(ids: readonly string[]) {
    for (const id of ids) {
      const key = taskKey(id);
      this.#byKey.set(key, id);
      this.#families.add(familyOf(key));
      this.#byNumber.getOrInsert(numberOf(key), []).push(id);
    }
  }

  /** Also finds `Task-105` by `105`, and `T003` by `task 3`, when only one task fits. */
  find(text: string): string | undefined {
    const key = taskKey(text);
    const exact = this.#byKey.get(key);
    if (exact !== undefined) return exact;
    const number = this.#families.has("task") ? key : key.replace(/^task-/, "");
    const matches = number === "" ? undefined : this.#byNumber.get(number);
    return matches?.length === 1 ? matches[0] : undefined;
  }

  /** Whether prose holds something shaped like this plan's ids, whether or not it exists. */
  isMentionedIn(text: string): boolean {
    const words = taskKey(text).split("-");
    return words.some(
      (word, index) =>
        /^\d/.test(words[index + 1] ?? "") && (this.#families.has(word) || /^tasks?$/.test(word)),
    );
  }

  /** A sentence that names the ids most like `text`. */
  suggestion(text: string): string {
    const wanted = taskKey(text).slice(0, 100);
    const scored = Array.from(this.#byKey, ([key, id]) => {
      const compared = familyOf(wanted) === "" ? numberOf(key) : key;
      return { id, score: compared.startsWith(`${wanted}-`) ? 0 : distance(wanted, compared) };
    });
    const nearest = scored.sort((a, b) => a.score - b.score).slice(0, 3);
    return `Nearest ids: ${nearest.map(({ id }) => id).join(", ")}.`;
  }
}
