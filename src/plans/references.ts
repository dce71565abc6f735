import { quoted, type Reference, refusal } from "./draft.ts";
import type { IdLookup } from "./lookup.ts";

const NOTHING = /^(?:none|nothing|no|no dependencies|n\/?a|nil|null|[\s[\]\p{Pd}]*)\.?$/iu;
const SEPARATOR = /[,;&+、，；]|\sand\s|<br ?\/?>/i;
const RANGE = /^(.*\d[a-z]?) ?(?:\.{2,3}|[-–—]| to | through ) ?(\D{0,12}\d.*)$/i;
/** Ends an id and starts a remark on it, as in "Task-1: the schema". */
const REMARK = /: | \p{Pd} /u;

/** Turns what people write after "Depends on" into a plan's ids. */
export class ReferenceResolver {
  readonly #ids: readonly string[];
  readonly #lookup: IdLookup;

  constructor(ids: readonly string[], lookup: IdLookup) {
    this.#ids = ids;
    this.#lookup = lookup;
  }

  resolve({ text, at, maybeProse }: Reference): readonly string[] {
    const parts = this.#partsOf(text);
    return parts.flatMap((part) => {
      const ids = this.#idsIn(part);
      if (ids) return ids;
      if (maybeProse && !this.#lookup.isMentionedIn(part)) return [];
      throw refusal(
        at,
        /^\S+(?: \d\S*)?$/.test(part)
          ? `the dependency ${quoted(part)} is not a task in this plan. ${this.#lookup.suggestion(part)}`
          : `cannot read ${quoted(part)} as a dependency. List task ids with commas between them, or write "none".`,
      );
    });
  }

  #partsOf(text: string): string[] {
    const list = text
      .replace(/\s+/g, " ")
      .replace(/\((?:and|also|plus) ([^()]*)\)/gi, ", $1")
      .replace(/(?<=\S ?)\([^()]*\)/g, "")
      .trim();
    const [lead = "", ...remarks] = list.split(REMARK);
    if (NOTHING.test(lead)) return [];
    const hasMoreIds = this.#lookup.isMentionedIn(remarks.join(" "));
    return (hasMoreIds ? list : lead)
      .split(SEPARATOR)
      .map((part) =>
        part
          .trim()
          .replace(/^and |\.$/gi, "")
          .replace(/^tasks /i, ""),
      )
      .filter(Boolean);
  }

  #idsIn(part: string): readonly string[] | undefined {
    const [lead = "", ...remarks] = part.split(REMARK);
    const text = remarks.length > 0 && !this.#lookup.isMentionedIn(remarks.join(" ")) ? lead : part;
    const id = this.#lookup.find(text);
    if (id !== undefined) return [id];
    return this.#range(text) ?? this.#each(text.split(/(?<=\d)[ /]+/));
  }

  /** Every task from one end to the other, in the plan's order. */
  #range(text: string): readonly string[] | undefined {
    const [first, last] = this.#each(RANGE.exec(text)?.slice(1) ?? []) ?? [];
    if (first === undefined || last === undefined) return undefined;
    const ids = this.#ids.slice(this.#ids.indexOf(first), this.#ids.indexOf(last) + 1);
    return ids.length > 0 ? ids : undefined;
  }

  #each(texts: readonly string[]): string[] | undefined {
    const ids = texts.map((text) => this.#lookup.find(text));
    return ids.every((id) => id !== undefined) ? ids : undefined;
  }
}
