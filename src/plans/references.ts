import { quoted, type Reference, refusal } from "./draft.ts";
import { IdLookup } from "./lookup.ts";

const NOTHING = /^(?:none|nothing|no|no dependencies|n\/?a|nil|null|[\s[\]\p{Pd}]*)\.?$/iu;
const SEPARATOR = /[,;&+、，；]|\sand\s|<br ?\/?>/i;
const RANGE = /^(.{0,100}\d[a-z]?) ?(?:\.{2,3}|[-–—]| to | through ) ?(\D{0,12}\d.*)$/i;
/** Ends an id and starts a remark on it, as in "Task-1: the schema". */
const REMARK = /: | \p{Pd} /u;

/** Turns what people write after "Depends on" into a plan's ids. */
export class ReferenceResolver {
  readonly #ids: readonly string[];
  readonly #positions: ReadonlyMap<string, number>;
  readonly #lookup: IdLookup;

  constructor(ids: readonly string[]) {
    this.#ids = ids;
    this.#positions = new Map(ids.map((id, position) => [id, position]));
    this.#lookup = new IdLookup(ids);
  }

  resolve({ text, at, maybeProse }: Reference): readonly string[] {
    const whole = /[,;\s]/.test(text) && /\d/.test(text) ? undefined : this.#lookup.find(text);
    if (whole !== undefined && !RANGE.test(text)) return [whole];
    return this.#partsOf(text).flatMap((part) => {
      const ids = this.#idsIn(part);
      if (ids) return ids;
      if (maybeProse && !this.#lookup.isMentionedIn(part) && !/^#?[\d.]+$/.test(part)) return [];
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
      .replace(/(?<=\S ?)\((?:and |also |plus )?([^()]*)\)/gi, (_, remark: string) =>
        // "Task-1 (and Task-2)" lists two tasks, but "Task-1 (beside Task-2)" only one.
        this.#lookup.isMentionedIn(/^\S+(?: \d)?/.exec(remark)?.[0] ?? "") ? `, ${remark}` : "",
      )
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
    return this.#group(text) ?? this.#range(text) ?? this.#each(text.split(/(?<=\d)[ /]+/));
  }

  /** `2` stands for 2.1, 2.2 and the rest where it only heads them. */
  #group(text: string): readonly string[] | undefined {
    const first = this.#lookup.find(`${text}.1`);
    const prefix = first?.slice(0, first.lastIndexOf(".") + 1);
    return prefix ? this.#ids.filter((id) => id.startsWith(prefix)) : undefined;
  }

  /** Every task from one end to the other, in the plan's order. */
  #range(text: string): readonly string[] | undefined {
    const [first, last] = this.#each(RANGE.exec(text)?.slice(1) ?? []) ?? [];
    if (first === undefined || last === undefined) return undefined;
    const ids = this.#ids.slice(this.#positions.get(first), (this.#positions.get(last) ?? 0) + 1);
    return ids.length > 0 ? ids : undefined;
  }

  #each(texts: readonly string[]): string[] | undefined {
    const ids = texts.map((text) => this.#lookup.find(text));
    return ids.every((id) => id !== undefined) ? ids : undefined;
  }
}
