import { isUtf8 } from "node:buffer";
import { type PromptView, section, sections } from "../../src/index.ts";
import { adrPath } from "./adr.ts";

const MAX_DIFF_LENGTH = 60_000;
const MAX_FILES_LISTED = 200;
const LOCK_FILE = /(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|go\.sum|[\w.-]+\.lockb?)$/;

/** The work so far, as a model is shown it. */
export async function theChange(run: PromptView): Promise<string | undefined> {
  const { repository, input, head } = run;
  const { files } = await repository.diffStat(input.base.commit, head);
  const exclude = [adrPath(input), ...files.map(({ path }) => path).filter((path) => LOCK_FILE.test(path))];
  const listed = files.slice(0, MAX_FILES_LISTED);
  const lineless = listed.filter(
    ({ path, added, removed }) => added + removed === 0 && !exclude.includes(path),
  );
  const diff = sections(
    await repository.diff(input.base.commit, head, { exclude }),
    lineless.length > 0 && (await textTakenForBinary(run, lineless)),
  );
  return section(
    "The change so far",
    sections(
      listed.map(({ path, added, removed }) => `${path} +${added} -${removed}`).join("\n"),
      files.length > listed.length && `And ${files.length - listed.length} more files.`,
      diff && `<diff>\n${diff.slice(0, MAX_DIFF_LENGTH)}\n</diff>`,
      diff.length > MAX_DIFF_LENGTH && "The diff is cut short. Read the remaining files yourself.",
    ),
  );
}

/** Git shows no lines of a file that holds a NUL or has the `-diff` attribute, yet its code runs. */
async function textTakenForBinary(
  { repository, input, head }: PromptView,
  candidates: readonly { path: string }[],
): Promise<string> {
  const texts: string[] = [];
  for (const { path, binary } of await repository.changes(input.base.commit, head)) {
    if (!binary || !candidates.some((candidate) => candidate.path === path)) continue;
    const bytes = await repository.readBytes(head, path);
    if (bytes && isUtf8(bytes)) texts.push(`All of ${path}:\n${bytes.toString().replaceAll("\0", "␀")}`);
  }
  return sections(...texts);
}
