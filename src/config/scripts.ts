import picomatch from "picomatch";
import { type Command, commandsOf, positionOf, textsOf } from "./shell.ts";

export type Scripts = ReadonlyMap<string, string>;

/** A command that runs package scripts. */
export interface ScriptCall {
  /** Script names or patterns such as `lint:*`. Some may name no script. */
  readonly names: readonly string[];
  /** It may run them in other packages. */
  readonly elsewhere: boolean;
  /** What to put before more arguments so that the script gets them. Undefined if it never would. */
  readonly separator?: readonly string[];
}

const MANAGERS = ["npm", "pnpm", "yarn", "bun"];
const SEQUENCERS = ["run-s", "run-p", "npm-run-all", "npm-run-all2", "concurrently"];
const MONOREPO_RUNNERS = ["turbo", "nx", "lerna", "wsrun"];
const OTHER_PACKAGES =
  /^(-r|-F|-C|-ws|--recursive|--filter|--workspaces?|--prefix|--dir|--cwd|workspaces?)(=|$)/;

export function scriptCall(command: Command): ScriptCall | undefined {
  const monorepo = positionOf(command, ...MONOREPO_RUNNERS);
  const sequencer = positionOf(command, ...SEQUENCERS);
  const words = textsOf(command);
  if (monorepo >= 0) {
    return { names: words.slice(monorepo + 1).flatMap((word) => word.split(/[=,#]/)), elsewhere: true };
  }
  if (sequencer >= 0) {
    const names = words.slice(sequencer + 1).map((word) => word.replace(/^(npm|pnpm|yarn|bun):| .*/g, ""));
    return { names, elsewhere: false };
  }
  const [manager, ...rest] = words.slice(Math.max(0, positionOf(command, ...MANAGERS, "node")));
  if (manager === "node" && rest[0] === "--run") return managerCall("npm", ["run", ...rest.slice(1)]);
  return manager && MANAGERS.includes(manager) ? managerCall(manager, rest) : undefined;
}

function managerCall(manager: string, rest: readonly string[]): ScriptCall | undefined {
  const own = rest.includes("--") ? rest.slice(0, rest.indexOf("--")) : rest;
  const operands = own.filter((word) => !word.startsWith("-"));
  if (own.some((word) => OTHER_PACKAGES.test(word) || (manager === "npm" && word === "-w"))) {
    return { names: operands, elsewhere: true };
  }
  const [first, second] = operands;
  const explicit = first === "run" || first === "run-script";
  if (manager === "bun" && (first === "test" || first === "build")) return undefined;
  const name = explicit ? second : first === "t" ? "test" : first;
  if (!name) return undefined;
  return { names: [name], elsewhere: false, separator: manager === "npm" && own === rest ? ["--"] : [] };
}

/** The scripts that these names run, each between its pre and post hooks. */
export function scriptsNamed(names: readonly string[], scripts: Scripts): string[] {
  return names
    .flatMap((name) => [...scripts.keys()].filter((script) => matches(script, name)))
    .flatMap((name) => [`pre${name}`, name, `post${name}`].filter((script) => scripts.has(script)));
}

function matches(script: string, name: string): boolean {
  if (/^\/.+\/$/.test(name)) return matchesExpression(script, name.slice(1, -1));
  return script === name || (name.includes("*") && picomatch.isMatch(script, name, { bash: true }));
}

/** pnpm runs every script that matches a regular expression. */
function matchesExpression(script: string, expression: string): boolean {
  try {
    return new RegExp(expression).test(script);
  } catch {
    return false;
  }
}

/** Every command that a command line runs within one package, and the scripts on the way. */
export function reach(line: string, scripts: Scripts): { commands: Command[]; scripts: Set<string> } {
  const visited = new Set<string>();
  const expand = (text: string): Command[] =>
    commandsOf(text).flatMap((command) => {
      const call = scriptCall(command);
      const called = call && !call.elsewhere ? scriptsNamed(call.names, scripts) : [];
      const nested = called.flatMap((name) => {
        if (visited.has(name)) return [];
        visited.add(name);
        return expand(scripts.get(name) ?? "");
      });
      return [command, ...nested];
    });
  return { commands: expand(line), scripts: visited };
}

/** The command that would get arguments added to the end of `line`, and what must come before them. */
export function lastCommand(
  line: string,
  scripts: Scripts,
): { command: Command; separators: readonly string[] } | undefined {
  const command = commandsOf(line).at(-1);
  if (!command || /[#\n]|[;&)'"]\s*$/.test(line.replaceAll(/'[^' ]*'|"[^" ]*"/g, "x"))) return undefined;
  const call = scriptCall(command);
  if (!call) return { command, separators: [] };
  if (!call.separator) return undefined;
  const script = scripts.get(call.names[0] ?? "");
  if (script === undefined) return { command, separators: [] };
  const inner = lastCommand(script, new Map([...scripts].filter(([name]) => name !== call.names[0])));
  if (!inner) return undefined;
  const given = command.slice(textsOf(command).indexOf(call.names[0] ?? "") + 1);
  return {
    command: [...inner.command, ...given.filter(({ text }) => text !== "--")],
    separators: [...call.separator, ...inner.separators],
  };
}
