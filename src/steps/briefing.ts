import { posix } from "node:path";
import type { GateSettings } from "../config/settings.ts";
import type { Task } from "../plans/task.ts";
import type { Repository } from "../workspace/types.ts";
import type { Ground } from "./facts.ts";

const ruleFiles = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];
const MAX_RULE_LENGTH = 20_000;
const MAX_MAP_LENGTH = 6000;

/** What every agent is told of the project. It is read from the base, so it is stable and no agent can edit it. */
export async function projectBriefing(repository: Repository, { base, settings }: Ground): Promise<string> {
  const paths = await repository.listFiles(base.commit);
  const folders = new Set([".", settings.directory]);
  const rulePaths = [...folders].flatMap((folder) => ruleFiles.map((name) => posix.join(folder, name)));
  const rules = new Map<string, string>();
  for (const path of rulePaths.filter((candidate) => paths.includes(candidate))) {
    const text = (await repository.readFile(base.commit, path))?.trim();
    // These files are often copies of each other, or links, which git stores as the target's name.
    if (text && !rules.has(text) && !ruleFiles.includes(text)) rules.set(text, path);
  }
  return sections(
    settings.gates.length > 0 && section("How the work is judged", describeGates(settings)),
    ...[...rules].map(([text, path]) => section(`The project's rules, from ${path}`, cut(text, path))),
    section("Files before this task", repositoryMap(paths, settings.directory)),
  );
}

export function describeTask({ id, title, description, acceptanceCriteria }: Task): string {
  return sections(
    `${id}: ${title}`,
    description,
    section("The task's acceptance criteria", bullets(acceptanceCriteria)),
  );
}

/** Joins the parts that have any text. */
export function sections(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter((part) => part && part.trim()).join("\n\n");
}

export function section(heading: string, body: string | false | undefined): string | undefined {
  return body && body.trim() ? `## ${heading}\n\n${body.trim()}` : undefined;
}

export function bullets(items: readonly string[], marker = "-"): string {
  return items.map((item) => `${marker} ${item.trim().replaceAll("\n", "\n  ")}`).join("\n");
}

function describeGates({ gates, coverage, directory, sandbox }: GateSettings): string {
  const where = directory === "." ? "the repository's root" : `\`${directory}\``;
  return sections(
    `These gates run in ${where}, on a clean checkout of the commit, and every one must pass:`,
    bullets(gates.map(({ name, command }) => `${name}: \`${command}\``)),
    coverage !== null &&
      `Tests must also run at least ${coverage.min}% of the executable lines that the change adds or alters.`,
    sandbox && !sandbox.network
      ? "Gates and commands have no network, only loopback. Tests must fake or inject anything remote."
      : "Gates and commands can reach the network, but a test that relies on it is likely to be flaky.",
    "The gates may not be weakened. Each of these is detected and sent back: changing a script, tool or config " +
      "that a gate relies on; deleting, skipping or focusing tests; removing or altering existing assertions; " +
      "adding a comment that suppresses a lint, type or coverage check. Where the task itself needs one of " +
      "them, do it and say why: a person will then be asked to approve it.",
    "Imports may name only built-ins, files that exist and packages in the manifest. Ignored files, and edits " +
      "inside installed dependencies, are discarded before the gates run.",
  );
}

function cut(text: string, path: string): string {
  return text.length > MAX_RULE_LENGTH
    ? `${text.slice(0, MAX_RULE_LENGTH)}\n\n(Read ${path} for the rest.)`
    : text;
}

/** Every file if that fits; else folders with their counts, as deep as fits. It saves turns of exploring. */
function repositoryMap(allPaths: readonly string[], directory: string): string {
  const paths = allPaths.filter((path) => directory === "." || path.startsWith(`${directory}/`));
  const outline = (depth: number) => {
    const counts = new Map<string, number>();
    for (const path of paths) {
      const parts = path.split("/");
      const entry = parts.length > depth ? `${parts.slice(0, depth).join("/")}/` : path;
      counts.set(entry, (counts.get(entry) ?? 0) + 1);
    }
    return [...counts]
      .map(([entry, count]) => (entry.endsWith("/") ? `${entry} (${count} files)` : entry))
      .join("\n");
  };
  let map = "";
  for (const depth of [1, 2, 3, 4, 5, Infinity]) {
    const deeper = outline(depth);
    if (deeper.length > MAX_MAP_LENGTH) break;
    map = deeper;
  }
  return map;
}
