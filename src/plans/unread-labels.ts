import { type Draft, located, quoted } from "./draft.ts";
import { IdLookup } from "./lookup.ts";
import { fieldNamed } from "./vocabulary.ts";

const LABELLED_ID = /^[-*_> ]*(\p{L}[\p{L} _-]{0,30})[*_]*[:：][-*_`[\s]*(\p{L}+[-_ ]?\d[\d.]*)/gmu;
const NOT_ABOUT_ORDER = /related|see|parent|parallel|part of|ref|note/i;

/** Warns once of each unknown label that names a task, as a dependency in other words would. */
export function unreadLabels(drafts: readonly Draft[]): string[] {
  const lookup = new IdLookup(drafts.map((draft) => draft.id));
  const warnings = new Map<string, string>();
  for (const { id, at, description } of drafts) {
    for (const [, label = "", named = ""] of description.matchAll(LABELLED_ID)) {
      const other = lookup.find(named) ?? id;
      if (other === id || warnings.has(label) || NOT_ABOUT_ORDER.test(label) || fieldNamed(label)) continue;
      const message = `${id} names ${other} under ${quoted(label)}, which is not read as a dependency. If it is one, write "Depends on".`;
      warnings.set(label, located(at, message));
    }
  }
  return [...warnings.values()];
}
