import { reach } from "../scripts.ts";
import { type Command, hasFlag, positionOf, textsOf, uses, type Word } from "../shell.ts";
import { findScripts, onlyChecks } from "./node-gates.ts";
import { type NodeProject, runScript, standalone, toolCommands, withFlags } from "./node-project.ts";
import type { GateCommands } from "./toolchain.ts";

const LINT_FIX_SCRIPTS = "fix lint:fix fix:lint lintfix check:fix check:write";
const FORMAT_SCRIPTS = "format:fix format:write fix:format prettier:fix prettier:write format fmt";
const LINTERS = ["eslint", "xo", "oxlint", "standard", "ts-standard", "stylelint"];
const FORMATTERS = ["prettier", "oxfmt", "dprint"];

/** Lint fixes, then formatting. The project's own scripts come before commands derived from its gates. */
export function nodeFixers(gates: GateCommands, project: NodeProject): string[] {
  const { scripts } = project;
  const [lintFix] = findScripts(LINT_FIX_SCRIPTS, scripts);
  const format = findScripts(FORMAT_SCRIPTS, scripts).find((script) => !onlyChecks(script, scripts));
  const isIncluded = reach(scripts.get(lintFix ?? "") ?? "", scripts).scripts.has(format ?? "");
  const own = [lintFix, !isIncluded && format].flatMap((script) =>
    script ? [runScript(project, script)] : [],
  );
  const fixers = own.map((line) => ({ line, tools: toolCommands(line, project).map(fixableTool) }));

  // A build may format what it generates, but is too slow to be a fixer.
  for (const [, line] of Object.entries(gates).filter(([name]) => name !== "build")) {
    const commands = toolCommands(line, project);
    for (const command of commands) {
      const tool = fixableTool(command);
      if (!tool || fixers.some(({ tools }) => tools.includes(tool))) continue;
      const whole = commands.length === 1 ? fixingGate(line, command, project) : undefined;
      fixers.push({ line: whole ?? standalone(fixing(command, project), project), tools: [tool] });
    }
  }
  const formats = ({ tools }: (typeof fixers)[number]) =>
    Number(tools.every((tool) => FORMATTERS.includes(tool ?? "")));
  return fixers.sort((a, b) => formats(a) - formats(b)).map(({ line }) => line);
}

function fixableTool(command: Command): string | undefined {
  if (uses(command, "next") && hasFlag(command, "lint")) return "eslint";
  if (uses(command, "biome")) return hasFlag(command, "format") ? "prettier" : "biome";
  return [...LINTERS, ...FORMATTERS].find((tool) => {
    const position = positionOf(command, tool);
    // In `eslint --config standard`, the second name is only an argument.
    return position >= 0 && !textsOf(command)[position - 1]?.match(/^--(config|format|reporter)/);
  });
}

function fixingGate(line: string, command: Command, project: NodeProject): string | undefined {
  if (hasFlag(command, "--fix", "--write", "--apply")) return line;
  return LINTERS.includes(fixableTool(command) ?? "")
    ? withFlags(line, command, () => ["--fix"], project)
    : undefined;
}

function fixing(command: Command, { dependencies }: NodeProject): Command {
  const word = (text: string): Word => ({ text, source: text });
  const swap = (from: string, to: string) => command.map((each) => (each.text === from ? word(to) : each));
  if (hasFlag(command, "--fix", "--write", "--apply")) return command;
  if (uses(command, "dprint")) return swap("check", "fmt");
  if (uses(command, "biome")) {
    const old = /^[~=]?1\.[0-7]\./.test(dependencies.get("@biomejs/biome") ?? "");
    return [...swap("ci", "check"), word(old && !hasFlag(command, "format") ? "--apply" : "--write")];
  }
  if (LINTERS.includes(fixableTool(command) ?? "")) return [...command, word("--fix")];
  const checks = ["--check", "-c", "--list-different", "-l"];
  return [...command.filter(({ text }) => !checks.includes(text)), word("--write")];
}
