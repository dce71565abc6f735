import { parse as parseToml } from "smol-toml";
import { parseOrEmpty, type Table, tableAt } from "../manifest.ts";
import type { Folder } from "../project.ts";
import type { InstallSettings } from "../settings.ts";
import { commandsOf, quote, uses } from "../shell.ts";
import {
  automationOf,
  present,
  REPORT_ADVICE,
  reportFolder,
  testsFirst,
  type Toolchain,
} from "./toolchain.ts";

const MANIFESTS = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "requirements.txt",
  "requirements-dev.txt",
  "pytest.ini",
];
const DEVELOPMENT = /^(dev|develop|development|tests?|testing|lint|linting|typing|types|mypy|coverage)$/;
const REQUIREMENTS =
  /^(requirements([-_/](base|dev|tests?|lint))?|(dev|test)[-_]requirements|tests\/requirements)\.txt$/;

interface Environment {
  readonly install: InstallSettings;
  /** What precedes a tool's name. */
  readonly prefix: string;
  /** Text that names every package the install brings. */
  readonly declared: string;
}

export async function detectPython(folder: Folder): Promise<Toolchain | undefined> {
  const manifest = MANIFESTS.find((name) => folder.has(name));
  if (!manifest) return undefined;
  const pyproject = parseOrEmpty(parseToml, await folder.read("pyproject.toml"));
  const { install, prefix, declared } = await environmentOf(folder, pyproject);
  const automation = await automationOf(folder);
  const has = (tool: string) =>
    new RegExp(`(?<![\\w-])${tool.replace("-", "[-_]")}(?![\\w-])`, "i").test(declared);
  const tool = tableAt(pyproject.tool);

  const ruffFormats = has("ruff") && (/ruff[ -]format/.test(automation) || "format" in tableAt(tool.ruff));
  const formatter = ruffFormats ? "ruff format" : has("black") && "black";
  const typed =
    has("mypy") && ("mypy" in tool || folder.has("mypy.ini", ".mypy.ini") || /mypy/.test(automation));
  const gates = present({
    format: formatter && `${prefix}${formatter} --check .`,
    lint: has("ruff") ? `${prefix}ruff check .` : has("flake8") && `${prefix}flake8 --extend-exclude=.venv`,
    typecheck: typed && `${prefix}mypy${mypyTargets(folder, tableAt(tool.mypy))}`,
    test: folder.paths.some(isTest) && `${prefix}python -m pytest`,
  });

  return {
    manifest,
    install,
    gates,
    missing: ["lint", "test"].filter((gate) => !(gate in gates)),
    fixers: () => [
      ...(has("ruff") ? [`${prefix}ruff check --fix .`] : []),
      ...(formatter ? [`${prefix}${formatter} .`] : []),
    ],
    coverage(chosen) {
      const [gate, line] =
        testsFirst(chosen).find(([, text]) => uses(commandsOf(text).at(-1) ?? [], "pytest")) ?? [];
      if (!gate || !has("pytest-cov")) return undefined;
      const report = `${reportFolder(folder)}/lcov.info`;
      return { report, variant: { gate, command: `${line} --cov --cov-report=lcov:${report}` } };
    },
    coverageAdvice: gates.test ? "add pytest-cov to the development dependencies" : REPORT_ADVICE,
  };
}

function isTest(path: string): boolean {
  return /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path);
}

function mypyTargets(folder: Folder, options: Table): string {
  if (["files", "packages", "modules"].some((key) => key in options)) return "";
  if (folder.hasFolder("src")) return " src";
  const packages = folder.paths.flatMap((path) => /^(?!tests?\/)(\w+)\/__init__\.py$/.exec(path)?.[1] ?? []);
  return ` ${packages.join(" ") || "."}`;
}

async function environmentOf(folder: Folder, pyproject: Table): Promise<Environment> {
  const development = (table: Table) => Object.keys(table).filter((name) => DEVELOPMENT.test(name));
  const [allExtras, allGroups] = [
    tableAt(pyproject, "project", "optional-dependencies"),
    tableAt(pyproject, "dependency-groups"),
  ];
  const [extras, groups] = [development(allExtras), development(allGroups)];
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

  // An environment that ignores itself never shows up in a commit.
  const create = "python3 -m venv .venv && echo '*' > .venv/.gitignore";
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
