import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { foldersUpFrom } from "../../config/project.ts";
import type { CommitFiles } from "../imports/commit-files.ts";
import { SAMPLE_FOLDER } from "../imports/syntax.ts";
import { changedPins } from "./changed-pins.ts";
import { meaningOf, withLoadedFiles } from "./config-files.ts";
import { type Comparison, configEvidence, type Edit, type Evidence } from "./evidence.ts";
import { GateReach } from "./gate-reach.ts";
import { lockReader } from "./locks.ts";
import { isPlainTest, onlyAddsCases } from "./plain-tests.ts";
import { isFromRegistry, type Section, sectionReader } from "./sections.ts";
import { holdsTests, readSource } from "./source.ts";
import { GateTools } from "./tools.ts";

/** What makes a conftest.py more than a list of fixtures that tests must ask for. */
const ACTIVE_CONFTEST =
  /\bpytest_\w+|collect_ignore|autouse|sys\.modules|exit\(|^\w+(\.\w+)+\s*=|^setattr\(/m;

/** Changes to the scripts, tools and configs that the gates rely on. */
export async function changedGateConfig(comparison: Comparison): Promise<Evidence[]> {
  const { before, after, changes, settings, allowedPackages } = comparison;
  const reaches = [await GateReach.of(before, settings), await GateReach.of(after, settings)] as const;
  const tools = new GateTools(reaches[0].programs);
  const inScope = (path: string) =>
    !SAMPLE_FOLDER.test(path) &&
    (settings.directory === "." ||
      path.startsWith(`${settings.directory}/`) ||
      foldersUpFrom(settings.directory).includes(
        posix.dirname(path).replace(/(^|\/)(patches|\.yarn.*|\.cargo)$/, "") || ".",
      ));
  const isConfig = (path: string) => inScope(path) && tools.isConfig(path);
  const plainTests = new Set<string>();
  for (const path of reaches[0].scripts) {
    if (!isConfig(path) && isPlainTest(path, await before.read(path))) plainTests.add(path);
  }
  const relied = await reliedOn(before, reaches[0], isConfig, plainTests);

  const evidence: Evidence[] = [];
  const locks: Edit[] = [];
  for (const change of changes) {
    const { path, oldPath } = change;
    const edit = async () => ({
      ...change,
      oldText: await before.read(oldPath),
      newText: await after.read(path),
    });
    const entries = [...new Set(reaches.flatMap((reach) => [...(reach.entries.get(path) ?? [])]))];
    const read = sectionReader(oldPath);

    if (read && (inScope(path) || entries.length > 0)) {
      evidence.push(
        ...changedSections(await edit(), (text) => read(text, { tools, entries }), allowedPackages),
      );
    } else if (lockReader(oldPath) && inScope(oldPath)) {
      locks.push(await edit());
    } else if (isConfig(path) || isConfig(oldPath) || relied.has(oldPath)) {
      const edited = await edit();
      const grew = plainTests.has(path) && onlyAddsCases(path, edited.oldText, edited.newText);
      if (!grew) evidence.push(...changedFile(edited));
    } else if (posix.basename(path) === "conftest.py" && inScope(path)) {
      const conftest = await edit();
      if (ACTIVE_CONFTEST.test(`${conftest.oldText}\n${conftest.newText}`))
        evidence.push(...changedFile(conftest));
    }
  }
  return [...evidence, ...(await changedPins(locks, comparison, tools))];
}

/** Files that the gates run or load. Those that hold tests are judged as tests. */
async function reliedOn(
  files: CommitFiles,
  reach: GateReach,
  isConfig: (path: string) => boolean,
  plainTests: ReadonlySet<string>,
): Promise<Set<string>> {
  const withoutTests = async (paths: Iterable<string>) => {
    const kept: string[] = [];
    for (const path of paths) {
      const outline = holdsTests(path) ? readSource(path, await files.read(path)).outline : undefined;
      if (!outline?.assertions.length && !outline?.tests.length) kept.push(path);
    }
    return kept;
  };
  const roots = [
    ...(await withoutTests(reach.files)),
    ...reach.entries.keys(),
    ...[...files.paths].filter(isConfig),
  ];
  const loaded = await withLoadedFiles(files, roots, plainTests);
  return new Set(await withoutTests(loaded));
}

function changedFile({ status, path, oldPath, oldText, newText }: Edit): Evidence[] {
  const meaning = meaningOf(path, newText);
  if (status === "modified" && isDeepStrictEqual(meaningOf(path, oldText), meaning)) return [];
  const verb = { added: "adds", modified: "alters", deleted: "deletes", renamed: "renames" }[status];
  return [
    configEvidence(path, null, [status, meaning], `The change ${verb} ${oldPath}, which the gates rely on.`),
  ];
}

function changedSections(
  edit: Edit,
  read: (text: string) => Section[],
  allowed: readonly string[],
): Evidence[] {
  const [before, after] = [read(edit.oldText), read(edit.newText)];
  const valuesOf = (sections: readonly Section[], label: string) =>
    new Set(
      sections.flatMap((section) =>
        section.label === label && section.value !== undefined ? [section.value] : [],
      ),
    );
  const labelled = new Map([...before, ...after].map((section) => [section.label, section]));

  return [...labelled.values()].flatMap(({ label, addable, package: name }) => {
    const [old, now] = [valuesOf(before, label), valuesOf(after, label)];
    const isAllowed =
      name !== undefined && allowed.includes(name) && now.size > 0 && [...now].every(isFromRegistry);
    if (isDeepStrictEqual(old, now) || isAllowed || (addable && old.size === 0)) return [];
    const word = name ?? /"(.*)"/.exec(label)?.[1] ?? label;
    const line = edit.added.find(({ text }) => text.includes(word))?.line ?? null;
    const verb = old.size === 0 ? "adds" : now.size === 0 ? "removes" : "alters";
    return [
      configEvidence(
        edit.path,
        line,
        [label, ...now],
        `The change ${verb} ${label} in ${edit.path}, which the gates rely on.`,
      ),
    ];
  });
}
