import { stringsIn, type Table, tableAt } from "../manifest.ts";
import type { Folder } from "../project.ts";
import type { InstallSettings } from "../settings.ts";
import { quote } from "../shell.ts";

const DEVELOPMENT = /^(dev|develop|development|tests?|testing|lint|linting|typing|types|mypy|coverage)$/;
const REQUIREMENTS =
  /^(requirements([-_/](base|dev|tests?|lint))?|(dev|test)[-_]requirements|tests\/requirements)\.txt$/;

/** Not black, which code generators offer as an extra of their product. */
const GATE_TOOLS = ["pytest", "pytest-cov", "ruff", "flake8", "mypy"];

interface Environment {
  readonly install: InstallSettings;
  /** What precedes a tool's name. */
  readonly prefix: string;
  /** Text that names every package the install brings. */
  readonly declared: string;
}

export async function environmentOf(folder: Folder, pyproject: Table): Promise<Environment> {
  const [allExtras, allGroups] = [
    tableAt(pyproject, "project", "optional-dependencies"),
    tableAt(pyproject, "dependency-groups"),
  ];
  const [extras, groups] = developmentSets(allExtras, allGroups);
  const listed = JSON.stringify([
    tableAt(pyproject.project).dependencies,
    extras.map((name) => allExtras[name]),
    groups.map((name) => allGroups[name]),
  ]);
  const flags = (flag: string, names: readonly string[]) =>
    names.map((name) => ` ${flag} ${quote(name)}`).join("");
  const directory = folder.path;

  if (folder.lineage().some((above) => above.has("uv.lock"))) {
    const command = `uv sync --locked${flags("--extra", extras)}${flags("--group", groups)}`;
    const declared = listed + JSON.stringify(tableAt(pyproject, "tool", "uv")["dev-dependencies"] ?? "");
    return { install: { command, manager: "uv", directory }, prefix: "uv run --no-sync ", declared };
  }

  const create = "python3 -m venv .venv";
  const prefix = ".venv/bin/";
  const poetry = tableAt(pyproject, "tool", "poetry");
  if (folder.has("poetry.lock") || "dependencies" in poetry) {
    const command = `${create} && poetry install --no-interaction${flags("--extras", extras)}`;
    return {
      install: { command, manager: null, directory },
      prefix,
      declared: listed + JSON.stringify(poetry),
    };
  }

  const files = folder.paths.filter((path) => REQUIREMENTS.test(path));
  const legacy = (await folder.read("setup.py")) + (await folder.read("setup.cfg"));
  const needs = [...files, ...extras, ...groups, ...stringsIn(tableAt(pyproject.project).dependencies)];
  if (needs.length === 0 && legacy === "" && !folder.hasFolder("src")) {
    // A project that declares nothing relies on what the machine's Python has, and needs no network.
    const command = `${create} --system-site-packages && ${prefix}pip install pytest`;
    return { install: { command, manager: "pip", directory }, prefix, declared: "" };
  }
  const isPackage = "project" in pyproject || "build-system" in pyproject || folder.has("setup.py");
  if (/extras_require/.test(legacy)) {
    extras.push(
      ...["dev", "test", "tests", "testing"].filter((name) =>
        new RegExp(`\\b${name}["']?\\s*[:=]`).test(legacy),
      ),
    );
  }
  const project = isPackage ? ` -e ${quote(extras.length > 0 ? `.[${extras.join(",")}]` : ".")}` : "";
  // pip reads dependency groups from version 25.1.
  const upgrade = groups.length > 0 ? ` && ${prefix}pip install 'pip>=25.1'` : "";
  const command = `${create}${upgrade} && ${prefix}pip install pytest${project}${flags("-r", files)}${flags("--group", groups)}`;
  const required = (await Promise.all(files.map((file) => folder.read(file)))).join("\n");
  return {
    install: { command, manager: "pip", directory },
    prefix,
    declared:
      listed + required.replaceAll(/#.*/g, "") + (extras.length > 0 ? legacy.replaceAll(/^\[.*/gm, "") : ""),
  };
}

export function namesPackage(text: string, tool: string): boolean {
  return new RegExp(`(?<![\\w-])${tool.replace("-", "[-_]")}(?![\\w-])`, "i").test(text);
}

/**
 * The extras and groups to install: those with a usual name and, for each gate tool that these lack, the
 * smallest that has it.
 */
function developmentSets(extras: Table, groups: Table): [extras: string[], groups: string[]] {
  const sets = [extras, groups].flatMap((table) =>
    Object.entries(table).map(([name, list]) => ({ table, name, text: stringsIn(list).join(" ") })),
  );
  const chosen = new Set(sets.filter(({ name }) => DEVELOPMENT.test(name)));
  const bySize = sets.toSorted((a, b) => a.text.length - b.text.length);
  for (const tool of GATE_TOOLS) {
    const found = [...chosen, ...bySize].find(({ text }) => namesPackage(text, tool));
    if (found) chosen.add(found);
  }
  const from = (table: Table) => [...chosen].filter((set) => set.table === table).map(({ name }) => name);
  return [from(extras), from(groups)];
}
