import { parse as parseToml } from "smol-toml";
import { parseOrEmpty, type Table, tableAt } from "../manifest.ts";
import type { Folder } from "../project.ts";
import { uses } from "../shell.ts";
import { environmentOf, namesPackage } from "./python-environment.ts";
import {
  automationOf,
  present,
  REPORT_ADVICE,
  reportFolder,
  type Toolchain,
  withReportFlags,
} from "./toolchain.ts";

const MANIFESTS = [
  "pyproject.toml",
  "setup.py",
  "setup.cfg",
  "requirements.txt",
  "requirements-dev.txt",
  "pytest.ini",
];

export async function detectPython(folder: Folder): Promise<Toolchain | undefined> {
  const manifest = MANIFESTS.find((name) => folder.has(name));
  if (!manifest) return undefined;
  const pyproject = parseOrEmpty(parseToml, await folder.read("pyproject.toml"));
  const { install, prefix, declared } = await environmentOf(folder, pyproject);
  const automation = await automationOf(folder);
  const has = (tool: string) => namesPackage(declared, tool);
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
      if (!has("pytest-cov")) return undefined;
      const report = `${reportFolder(folder)}/lcov.info`;
      const flags = `--cov --cov-report=lcov:${report}`;
      return withReportFlags(chosen, (command) => uses(command, "pytest"), { report, flags });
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
