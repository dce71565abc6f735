import { distance } from "fastest-levenshtein";

/** "Did you mean ...?" for a near miss, else the list of choices. */
export function suggest(word: string, choices: readonly string[]): string {
  const meant = nearest(word, choices);
  return meant === undefined ? `The choices are ${choices.join(", ")}.` : `Did you mean "${meant}"?`;
}

/** The choice that `word` is a near miss of, if any. */
export function nearest(word: string, choices: readonly string[]): string | undefined {
  const plain = (name: string) => name.toLowerCase().replaceAll(/[_\s-]/g, "");
  const typed = plain(word);
  const [best] = choices
    .map((choice) => ({ choice, edits: distance(typed, plain(choice)) }))
    .filter(
      ({ choice, edits }) =>
        edits <= Math.min(3, Math.ceil(typed.length / 3)) ||
        (typed.length > 2 && (plain(choice).startsWith(typed) || typed.startsWith(plain(choice)))),
    )
    .sort((a, b) => a.edits - b.edits);
  return best?.choice;
}
