import type { Folder } from "../project.ts";
import { lastCommand } from "../scripts.ts";
import type { CoverageSettings, InstallSettings } from "../settings.ts";
import type { Command } from "../shell.ts";

/** Commands by gate name, in order. */
export type GateCommands = Readonly<Record<string, string>>;

export type CoverageSource = Omit<CoverageSettings, "min">;

/** What one language's files say about a project. The user may have replaced the gates. */
export interface Toolchain {
  readonly manifest: string;
  readonly install: InstallSettings;
  readonly gates: GateCommands;
  /** The usual gates that this language has and this project lacks. */
  readonly missing: readonly string[];
  fixers(gates: GateCommands): string[];
  coverage(gates: GateCommands): CoverageSource | undefined;
  /** How to get a coverage report, for a project that has none. */
  readonly coverageAdvice: string;
}

export const REPORT_ADVICE = 'have a gate write an lcov or Cobertura file and name it in "coverage.report"';

/** Tools empty their report folder, so it must not be one that holds the project's files. */
export function reportFolder(folder: Folder): string {
  return folder.hasFolder("coverage") ? ".coverage-report" : "coverage";
}

/** The gates, those named as tests first. */
export function testsFirst(gates: GateCommands): [name: string, command: string][] {
  return Object.entries(gates).sort(([a], [b]) => Number(namesTests(b)) - Number(namesTests(a)));
}

export function namesTests(gateOrScript: string): boolean {
  return /test|unit|cov/i.test(gateOrScript);
}

/** Adds the flags that write a report to the first gate that ends with the test runner. */
export function withReportFlags(
  gates: GateCommands,
  isRunner: (command: Command) => boolean,
  { report, flags }: { report: string; flags: string },
): CoverageSource | undefined {
  const [gate, line] =
    testsFirst(gates).find(([, text]) => isRunner(lastCommand(text, new Map())?.command ?? [])) ?? [];
  return gate === undefined ? undefined : { report, variant: { gate, command: `${line} ${flags}` } };
}

export function present(gates: Readonly<Record<string, string | false | undefined>>): GateCommands {
  return Object.fromEntries(Object.entries(gates).flatMap(([name, line]) => (line ? [[name, line]] : [])));
}

const AUTOMATION =
  /^(\.github\/workflows\/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.pre-commit-config\.yaml|Makefile|[jJ]ustfile|tox\.ini|noxfile\.py|scripts\/(lint|check)(\.sh)?)$/;

/** The text of the project's CI and task files, which show the optional tools that it really runs. */
export async function automationOf(folder: Folder): Promise<string> {
  const texts = folder
    .lineage()
    .flatMap((above) => above.paths.filter((path) => AUTOMATION.test(path)).map((path) => above.read(path)));
  return (await Promise.all(texts)).join("\n").replaceAll(/^\s*#.*/gm, "");
}
