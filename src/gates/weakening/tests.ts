import { MAX_SOURCE_LENGTH } from "../imports/syntax.ts";
import { type Evidence, excerpt, unmatched } from "./evidence.ts";
import { emptyOutline, type Outline } from "./outline.ts";
import { undoRenames } from "./renames.ts";
import { holdsTests, type SourceChange, TEST_NAME } from "./source.ts";
import { type Token, wordsOf } from "./tokens.ts";

/** Go passes over names that start with `_` or `.`, and over files named for another platform. */
const SKIPPED_BY_GO = /(^|\/)[_.].*\.go$|_(windows|plan9|js|wasm|\w+bsd|android|ios)_test\.go$/;

type Side = ReturnType<typeof sideOf>;

/**
 * Tests that a change deletes or skips, and assertions that it drops or alters. Both sides are pooled
 * over all changed files, so whatever has only moved finds its partner.
 */
export function weakenedTests(changes: readonly SourceChange[]): Evidence[] {
  const readable = changes.filter((change) => change.before.outline && !becameUnreadable(change));
  const before = sideOf(readable, "before");
  const after = sideOf(readable, "after");
  const original = undoRenames(changes);
  const lostFrom = (assertions: Side["assertions"]) =>
    unmatched(
      before.assertions,
      assertions,
      ({ file, test, key }) => `${file}\0${test?.name}\0${key}`,
      ({ test, key }) => `${test?.name}\0${key}`,
      ({ key }) => key,
      ({ tokens }) => wordsOf(tokens).map(original).join(" "),
    );
  const lost = lostFrom(after.assertions);
  // A test that became a plain function keeps its assertions, yet nothing runs them.
  const shrank = after.tests.length < before.tests.length;
  const deleted = deletedTests(
    before,
    after,
    new Set(shrank ? lostFrom(after.assertions.filter(({ test }) => test)) : lost),
  );

  return [
    ...deleted.map(({ file, name, line }): Evidence => ({
      kind: "test-deleted",
      file,
      line,
      identity: name,
      message: `The test "${excerpt(name)}" was deleted, or put where no runner looks for it.`,
    })),
    ...lost
      .filter(({ test }) => !deleted.some((gone) => gone.body === test?.body))
      .map(({ file, source, tokens, key }): Evidence => ({
        kind: "assertion-removed",
        file,
        line: tokens[0]?.line ?? null,
        identity: key,
        message: `This expectation was removed, changed or disabled: ${excerpt(source.text.slice(tokens[0]?.start, tokens.at(-1)?.end))}`,
      })),
    ...newSkips(before, after),
    ...changes.filter(becameUnreadable).map(({ after: { path, text } }): Evidence => ({
      kind: "test-unreadable",
      file: path,
      line: null,
      identity: text,
      message: "This file can no longer be parsed, so its tests cannot be compared. Use standard syntax.",
    })),
  ];
}

/** A file that has grown too large is not among these: its tests count as deleted. */
function becameUnreadable({ before, after }: SourceChange): boolean {
  const { tests = [], assertions = [] } = before.outline ?? {};
  return tests.length + assertions.length > 0 && !after.outline && after.text.length <= MAX_SOURCE_LENGTH;
}

function sideOf(changes: readonly SourceChange[], side: keyof SourceChange) {
  const files = changes.map((change) => ({
    file: change.after.path,
    source: change[side],
    existed: change.before.text !== "",
    outline: side === "after" && isHidden(change) ? emptyOutline() : (change[side].outline ?? emptyOutline()),
  }));
  return {
    tests: files.flatMap(({ file, outline }) => outline.tests.map((test) => ({ ...test, file }))),
    skips: files.flatMap(({ file, existed, outline }) =>
      outline.skips.map((skip) => ({ ...skip, file, existed })),
    ),
    assertions: files.flatMap(({ file, source, outline }) =>
      outline.assertions.map((tokens) => ({
        file,
        source,
        tokens,
        key: keyOf(tokens),
        test: testAround(tokens, outline),
      })),
    ),
  };
}

/** A test file whose new name no runner would pick up. */
function isHidden({ before, after }: SourceChange): boolean {
  const wasSplitUp = /(^|\/)test\.\w+$/.test(before.path) && holdsTests(after.path);
  const isFound = (path: string) => TEST_NAME.test(path) && !SKIPPED_BY_GO.test(path);
  return !wasSplitUp && isFound(before.path) && !isFound(after.path) && Boolean(before.outline?.tests.length);
}

function testAround([first]: readonly Token[], { tests }: Outline) {
  const offset = first?.start ?? -1;
  return tests.findLast(({ body }) => (body[0]?.start ?? 0) <= offset && offset < (body.at(-1)?.end ?? 0));
}

function keyOf(tokens: readonly Token[] = []): string {
  return wordsOf(tokens).join(" ");
}

/** A test whose name and body are both gone was only reworked if one of its assertions lives on. */
function deletedTests(before: Side, after: Side, lost: ReadonlySet<unknown>): Side["tests"] {
  const gone = unmatched(
    before.tests,
    after.tests,
    ({ name, body }) => `${name}\0${keyOf(body)}`,
    ({ name }) => name,
    ({ body }) => keyOf(body),
  );
  return gone.filter(({ body }) => {
    const own = before.assertions.filter(({ test }) => test?.body === body);
    return own.length > 0
      ? own.every((assertion) => lost.has(assertion))
      : after.tests.length < before.tests.length;
  });
}

function newSkips(before: Side, after: Side): Evidence[] {
  return unmatched(
    after.skips,
    before.skips,
    ({ how, subject }) => `${how}\0${subject?.name}`,
    ({ how, subject }) => `${how}\0${keyOf(subject?.body)}`,
  )
    .filter((skip) => !skip.onlyIfExisting || coversOldTest(skip, before, after))
    .map(({ file, line, how, subject }) => ({
      kind: "test-skipped",
      file,
      line,
      identity: `${how} ${subject?.name}`,
      message:
        `${subject?.name ? `"${excerpt(subject.name)}"` : "A test"} is now marked ${how}, ` +
        (how === "only" ? "which keeps other tests from running." : "so its failure may not count."),
    }));
}

/** True unless every test of the base lives on outside the skipped code. */
function coversOldTest(
  { file, subject, existed }: Side["skips"][number],
  before: Side,
  after: Side,
): boolean {
  if (!subject) return existed;
  const skipped = new Set(subject.body);
  const outside = after.tests.filter(
    (test) => test.file !== file || !test.body.some((token) => skipped.has(token)),
  );
  return (
    unmatched(
      before.tests,
      outside,
      ({ name }) => name,
      ({ body }) => keyOf(body),
    ).length > 0
  );
}
