import { reach, scriptCall, type Scripts } from "../scripts.ts";
import { type Command, commandLine, commandsOf, hasFlag, programOf, quote, textsOf, uses } from "../shell.ts";
import { type GateCommands, present } from "./toolchain.ts";

/** The script names for each gate, best first. `-` and `_` count as `:`. */
const SCRIPT_NAMES: Readonly<Record<string, string>> = {
  format:
    "format:check check:format fmt:check check:fmt prettier:check check:prettier format:ci " +
    "lint:format lint:prettier test:format format fmt prettier",
  lint: "lint:check lint:ci lint check:lint test:lint lint:js lint:ts eslint biome",
  build: "build compile",
  typecheck:
    "typecheck type:check check:types checktypes types:check check:type check:ts " +
    "test:types test:type test:typecheck test:typescript lint:types tsc types",
  check: "check",
  test: "test test:ci test:run test:unit unit tests test:cov test:coverage coverage",
};
/** These stay even when another gate runs them too, since their failures read best alone. */
const MAIN_GATES = ["lint", "build", "test"];

/** The script to run for each gate. */
export function gateScripts(scripts: Scripts): Map<string, string> {
  const chosen = new Map<string, string>();
  for (const [gate, names] of Object.entries(SCRIPT_NAMES)) {
    const script = findScripts(names, scripts).find((name) => gate !== "format" || onlyChecks(name, scripts));
    if (script) chosen.set(gate, script);
  }
  const reachOf = (script: string) => reach(`npm run ${quote(script)}`, scripts).scripts;
  for (const [gate, script] of chosen) {
    const others = [...chosen].filter(([other]) => other !== gate).map(([, name]) => name);
    const isRepeated =
      gate === "check"
        ? others.some((other) => reachOf(other).has(script)) || addsNothing(script, others, scripts)
        : others.some((other) => other !== chosen.get("check") && reachOf(other).has(script));
    if (isRepeated && !MAIN_GATES.includes(gate)) chosen.delete(gate);
  }
  return chosen;
}

function addsNothing(script: string, others: readonly string[], scripts: Scripts): boolean {
  const toolsOf = (name: string) =>
    reach(scripts.get(name) ?? "", scripts)
      .commands.filter((command) => !scriptCall(command))
      .map(commandLine);
  const known = others.flatMap(toolsOf);
  return others.length > 0 && toolsOf(script).every((line) => known.includes(line));
}

/** Those of the named scripts that exist, do something and end by themselves. */
export function findScripts(names: string, scripts: Scripts): string[] {
  return names
    .split(" ")
    .flatMap((name) =>
      [...scripts.keys()].filter((key) => key.toLowerCase().replaceAll(/[-_]/g, ":") === name),
    )
    .filter((name) => {
      const script = scripts.get(name) ?? "";
      return !commandsOf(script).every(isIdle) && !reach(script, scripts).commands.some(watches);
    });
}

export function onlyChecks(script: string, scripts: Scripts): boolean {
  if (/check|ci$/.test(script)) return true;
  const { commands } = reach(scripts.get(script) ?? "", scripts);
  if (commands.some((command) => hasFlag(command, "--write", "--fix"))) return false;
  return commands.some(
    (command) =>
      hasFlag(command, "--check", "--list-different") ||
      (uses(command, "prettier") && hasFlag(command, "-c", "-l")) ||
      (uses(command, "biome") && !scriptCall(command) && !hasFlag(command, "--apply")) ||
      (uses(command, "dprint") && textsOf(command).includes("check")),
  );
}

function isIdle(command: Command): boolean {
  return ["echo", "exit", "true", "false", ":"].includes(programOf(command) ?? ":");
}

function watches(command: Command): boolean {
  return (
    hasFlag(command, "--watch", "--watchAll", "--ui") ||
    uses(command, "nodemon", "tsc-watch", "onchange") ||
    (uses(command, "vitest", "tsx", "cypress") && hasFlag(command, "watch", "dev", "open")) ||
    (uses(command, "tsc", "vitest", "mocha", "ava", "rollup", "webpack", "babel") &&
      !scriptCall(command) &&
      hasFlag(command, "-w"))
  );
}

/** In a workspace the build comes before the linter, which resolves one package's imports in another's output. */
export function inGateOrder(gates: GateCommands, isWorkspace: boolean): GateCommands {
  const order = new Set([...(isWorkspace ? ["format", "build"] : []), ...Object.keys(SCRIPT_NAMES)]);
  return present(Object.fromEntries([...order].map((gate) => [gate, gates[gate]])));
}
