import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import {
  dependenciesOf,
  parseOrEmpty,
  scriptsOf,
  stringsIn,
  type Table,
  tableAt,
} from "../../config/manifest.ts";
import { excerpt } from "./evidence.ts";
import { MAKEFILES, parseMakefile } from "./makefile.ts";
import type { GateTools } from "./tools.ts";

/** A part of a mixed file that the gates rely on. */
export interface Section {
  /** Completes "The change alters ...". */
  readonly label: string;
  readonly value: unknown;
  /** Adding it weakens nothing; only changing or removing it can. */
  readonly addable?: boolean;
  /** The package whose version or source it states. */
  readonly package?: string;
}

interface Context {
  readonly tools: GateTools;
  /** The file's scripts or targets that the gates reach. */
  readonly entries: readonly string[];
}

type Reader = (text: string, context: Context) => Section[];

const PACKAGE_FIELDS =
  "jest eslintConfig eslintIgnore prettier stylelint xo standard ava c8 nyc mocha tap tsd babel wireit nx config " +
  "overrides resolutions pnpm patchedDependencies trustedDependencies packageManager";
const PYPROJECT_TABLES =
  "tool.pytest tool.coverage tool.ruff tool.mypy tool.black tool.isort tool.pyright tool.pylint tool.flake8 tool.tox " +
  "tool.poe tool.uv.sources tool.uv.index tool.uv.override-dependencies tool.poetry.source project.entry-points.pytest11";
const CARGO_TABLES =
  "lints workspace.lints workspace.exclude workspace.default-members patch replace profile.dev profile.test " +
  "package.autotests lib.test lib.doctest lib.harness";

/** The reader for a file that mixes gate settings with ordinary ones. */
export function sectionReader(path: string): Reader | undefined {
  const name = posix.basename(path);
  if (MAKEFILES.includes(name)) return makefile;
  if (/requirements[^/]*(\/[^/]*)?\.txt$/.test(path)) return requirementsFile;
  return READERS.get(name);
}

const READERS = new Map<string, Reader>([
  ["package.json", packageJson],
  ["pnpm-workspace.yaml", pnpmWorkspace],
  ["pyproject.toml", pyproject],
  ["setup.cfg", setupCfg],
  ["Cargo.toml", cargoToml],
  ["go.mod", goMod],
]);

function packageJson(text: string, { tools, entries }: Context): Section[] {
  const manifest = parseOrEmpty(JSON.parse, text);
  const scripts = scriptsOf(manifest);
  const bins =
    typeof manifest.bin === "string" ? stringsIn(manifest.name) : Object.keys(tableAt(manifest.bin));
  const { packages, catalog } = tableAt(manifest.workspaces);
  return [
    ...entries.map((name) => ({
      label: `the script "${name}"`,
      value: scripts.get(name)?.trim().replaceAll(/ +/g, " "),
    })),
    ...fields(manifest, PACKAGE_FIELDS),
    ...members([manifest.workspaces, packages]),
    ...toolVersions([...dependenciesOf(manifest), ...Object.entries(tableAt(catalog))], tools),
    ...bins
      .filter((bin) => tools.isPackage(bin))
      .map((bin) => ({ label: `the program "${bin}"`, value: true })),
  ];
}

function pnpmWorkspace(text: string, { tools }: Context): Section[] {
  const { packages, catalog, catalogs, ...settings } = parseOrEmpty(parseYaml, text);
  const versions = [catalog, ...Object.values(tableAt(catalogs))].flatMap((each) =>
    Object.entries(tableAt(each)),
  );
  return [
    ...members([packages]),
    ...toolVersions(versions, tools),
    ...fields(settings, Object.keys(settings).join(" ")),
  ];
}

function pyproject(text: string, { tools }: Context): Section[] {
  const project = parseOrEmpty(parseToml, text);
  const poetry = tableAt(project, "tool", "poetry");
  const lists = [
    tableAt(project.project).dependencies,
    tableAt(project, "tool", "uv")["dev-dependencies"],
    ...Object.values(tableAt(project, "project", "optional-dependencies")),
    ...Object.values(tableAt(project, "dependency-groups")),
  ];
  const tables = [
    poetry.dependencies,
    poetry["dev-dependencies"],
    ...Object.values(tableAt(poetry.group)).map((group) => tableAt(group).dependencies),
  ];
  const versions = [
    ...lists.flatMap(stringsIn).map(requirement),
    ...tables.flatMap((table) => Object.entries(tableAt(table))),
  ];
  return [...fields(project, PYPROJECT_TABLES), ...toolVersions(versions, tools)];
}

function requirementsFile(text: string, { tools }: Context): Section[] {
  const lines = text.split("\n").map((line) => line.replace(/(^|\s)#.*|\\\s*$/, "").trim());
  const indexes = lines.filter((line) => /^(-i|-f|--(extra-)?index-url|--find-links)\b/.test(line));
  return [
    { label: "the package index", value: indexes[0] && indexes },
    ...toolVersions(lines.map(requirement), tools),
  ];
}

function setupCfg(text: string): Section[] {
  return text.split(/^(?=\[)/m).flatMap((section) => {
    const [title] = /^\[(tool:pytest|flake8|mypy|coverage:|isort|pylint|pycodestyle).*\]/.exec(section) ?? [];
    return title ? [{ label: title, value: section.replaceAll(/^\s*[#;].*|\s/gm, "") }] : [];
  });
}

function cargoToml(text: string): Section[] {
  const cargo = parseOrEmpty(parseToml, text);
  const targets = [cargo.test, cargo.bin].flat().map((target) => tableAt(target));
  const disabled = targets.filter(
    (target) => target.test === false || target.harness === false || "required-features" in target,
  );
  return [
    ...fields(cargo, CARGO_TABLES),
    ...members([tableAt(cargo.workspace).members]),
    ...disabled.map((target) => ({ label: `the target "${stringsIn(target.name).join()}"`, value: target })),
  ];
}

function goMod(text: string, { tools }: Context): Section[] {
  const directives = text.match(/^.*=>.*$|^ignore\s*(?:\([^)]*\)|.*)/gm) ?? [];
  return [
    // `./...` stops at the folder of another module.
    { label: "a Go module", value: (tools.isProgram("go") && text !== "") || undefined },
    ...directives.map((line) => ({ label: `"${excerpt(line)}"`, value: line.trim() })),
  ];
}

function makefile(text: string, { entries }: Context): Section[] {
  if (entries.length === 0) return [];
  const { rules, globals } = parseMakefile(text);
  return [
    { label: "its variables", value: globals },
    ...entries.map((name) => ({ label: `the target "${name}"`, value: rules.get(name) })),
  ];
}

function fields(table: Table, names: string): Section[] {
  return names.split(" ").map((name) => {
    const keys = name.split(".");
    return { label: `"${name}"`, value: tableAt(table, ...keys.slice(0, -1))[keys.at(-1) ?? ""] };
  });
}

function members(lists: readonly unknown[]): Section[] {
  return lists.flatMap(stringsIn).map((member) => ({
    label: `the workspace entry "${member}"`,
    value: true,
    addable: !member.startsWith("!"),
  }));
}

function toolVersions(versions: readonly (readonly [string, unknown])[], tools: GateTools): Section[] {
  return versions
    .filter(([name]) => name !== "python" && tools.isPackage(name))
    .map(([name, value]) => ({
      label: `the version or source of ${name}`,
      value,
      package: name,
      // A new plugin does nothing until a config names it, but a new program takes the place of the one on PATH.
      addable: !tools.isProgram(name) && isFromRegistry(value),
    }));
}

export function isFromRegistry(version: unknown): boolean {
  return typeof version === "string" && !/[:/@]/.test(version.replace(/^catalog:/, ""));
}

/** `pytest >= 8` gives the name and the rest. */
function requirement(line: string): [string, string] {
  const [name = ""] = /^\w[\w.-]*/.exec(line) ?? [];
  return [name.toLowerCase(), line.slice(name.length).replaceAll(/\s/g, "")];
}
