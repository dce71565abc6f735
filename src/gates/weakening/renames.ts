import { unmatched } from "./evidence.ts";
import { holdsTests, type Source, type SourceChange } from "./source.ts";
import { wordsOf } from "./tokens.ts";

/** Words that are expected values in themselves, wherever else they come and go. */
const VALUE = /^(true|false|null|undefined|nil|none|nan|infinity|not|ok|err|some|\w*error)$/i;

/** Gives the old and the new name of whatever a change renames one spelling. Assertions must follow renames. */
export function undoRenames(changes: readonly SourceChange[]): (word: string) => string {
  const product = changes.filter(({ after }) => !holdsTests(after.path));
  const before = new Set(product.flatMap((change) => namesIn(change.before)));
  const after = new Set(product.flatMap((change) => namesIn(change.after)));
  const variables = new Map(changes.filter((change) => !product.includes(change)).flatMap(renamedVariables));
  return (word) => (before.has(word) === after.has(word) ? (variables.get(word) ?? word) : "\0");
}

function namesIn({ code, outline }: Source): string[] {
  const inTests = new Set(outline?.tests.flatMap(({ body }) => body));
  return code
    .filter((token) => token.kind === "code" && !inTests.has(token))
    .map(({ text }) => text)
    .filter((text) => /^[A-Za-z_$]/.test(text) && !VALUE.test(text));
}

/** New and old names of a test's variables that are set just as before. */
function renamedVariables(change: SourceChange): [string, string][] {
  const [before, after] = [assignmentsIn(change.before), assignmentsIn(change.after)];
  const whole = ({ name, value }: (typeof before)[number]) => `${name} ${value}`;
  const gone = unmatched(before, after, whole);
  return unmatched(after, before, whole).flatMap(({ name, value }) => {
    const index = gone.findIndex((old) => old.value === value);
    return index < 0 ? [] : gone.splice(index, 1).map((old): [string, string] => [name, old.name]);
  });
}

function assignmentsIn({ code }: Source): { name: string; value: string }[] {
  return code.flatMap(({ text, line }, index) => {
    const next = code.slice(index + 1, index + 40).filter((token) => token.line === line);
    const assigns = /^:?=[^=]/.test(
      next
        .slice(0, 3)
        .map((token) => token.text)
        .join(""),
    );
    return assigns && /^[\w$]+$/.test(text) ? [{ name: text, value: wordsOf(next).join(" ") }] : [];
  });
}
