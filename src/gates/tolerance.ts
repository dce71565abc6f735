import { posix } from "node:path";
import { parseOrEmpty, scriptsOf } from "../config/manifest.ts";
import { reach, scriptCall } from "../config/scripts.ts";
import type { Gate } from "../config/settings.ts";
import { commandLine } from "../config/shell.ts";
import { shortHash } from "../core/hash.ts";
import type { Change } from "./change.ts";
import { statesCause } from "./classify.ts";
import type { Problem } from "./diagnostics/read.ts";
import type { GateRun, Site } from "./run.ts";
import { steady } from "./sameness.ts";

const MAX_FAILURES = 5000;
/** Runners and flags that give up at the first package, target or test that fails. */
const GIVES_UP = /^(?:make|just) |--(?:bail|exitfirst|maxfail)\b| -x\b|^cargo (?!fmt|test.*--no-fail-fast)/;
/** After an error of syntax or options, tsc checks no types. */
const STOPS_TSC = /^TS(?:10\d|11[0-2]|5\d\d)\d$/;
const ALARM = /^[^\w\s]{0,3}(?:error|fatal|panic|fail)/i;

/** A run's failures, parted into those that the base has too and the rest. */
export interface Comparison {
  readonly old: readonly Problem[];
  readonly fresh: readonly Problem[];
  /** Nothing in the output is new. */
  readonly tolerated: boolean;
}

/** Why a red gate's old failures could hide new ones, if they could. */
export async function whyIntolerable(site: Site, gate: Gate, run: GateRun): Promise<string | undefined> {
  if (!isComplete(run)) return "its output was cut short";
  if (run.problems.length > MAX_FAILURES) return `it has more than ${MAX_FAILURES} failures`;
  if (run.lines.every((line) => line === "")) return "it prints nothing to compare";
  if (run.testCount === 0) return "it fails before any test runs";
  if (await stopsEarly(site, gate, run))
    return "it may stop at its first failure and leave the rest unchecked; make each command a gate of its own";
  return undefined;
}

export function failureKeys(run: GateRun): string[] {
  return [...run.problems.map((problem) => keyOf(problem, problem.file)), ...outputKeys(run)];
}

export function compare(run: GateRun, baseKeys: readonly string[], change: Change): Comparison {
  const unmatched = new Map<string, number>();
  for (const key of baseKeys) unmatched.set(key, (unmatched.get(key) ?? 0) + 1);

  const old: Problem[] = [];
  const fresh: Problem[] = [];
  for (const problem of run.problems) {
    const key = keyOf(problem, problem.file && change.formerPath(problem.file));
    // A fault on a line that the change wrote is new, even where it removed one just like it.
    const left = change.wrote(problem) ? 0 : (unmatched.get(key) ?? 0);
    if (left > 0) unmatched.set(key, left - 1);
    (left > 0 ? old : fresh).push(problem);
  }
  const tolerated =
    isComplete(run) && fresh.length === 0 && outputKeys(run).every((key) => unmatched.has(key));
  return { old, fresh, tolerated };
}

function isComplete(run: GateRun): boolean {
  const cut = run.truncated || run.lines.some((line) => line.startsWith("Diagnostics not shown: "));
  return !cut && !run.timedOut && run.exitCode !== null && run.exitCode < 126;
}

function keyOf({ code, test, message }: Problem, file: string | null): string {
  return shortHash([file, code, test, steady(message)]);
}

/**
 * What the parsers do not account for. Beside a known tool's diagnostics, that is every line that sounds an alarm.
 * An unknown tool's output has to stay the same as a whole.
 */
function outputKeys({ problems, lines, exitCode }: GateRun): string[] {
  if (problems.length === 0) return [shortHash([exitCode, lines.map(steady).filter(Boolean).sort()])];
  const alarms = lines.filter((line) => ALARM.test(line) || statesCause(line));
  return [...new Set(alarms.map((line) => shortHash(steady(line).replace(/\d+/g, "#").replace(/s\b/g, ""))))];
}

/** Whether part of the gate may have been left unrun, such as a command after the one that failed. */
async function stopsEarly({ workspace, settings, commit }: Site, gate: Gate, run: GateRun): Promise<boolean> {
  const manifest = await workspace.repository.readFile(
    commit,
    posix.join(settings.directory, "package.json"),
  );
  const scripts = scriptsOf(parseOrEmpty(JSON.parse, manifest));
  const reached = reach(gate.command, scripts);
  const calls = reached.commands.map(scriptCall);
  const tools = reached.commands.filter((_, index) => !calls[index]?.names.some((name) => scripts.has(name)));
  const last = commandLine(tools.at(-1) ?? []);
  if (GIVES_UP.test(last) || calls.some((call) => call?.elsewhere)) return true;
  if (run.problems.some(({ code }) => STOPS_TSC.test(code ?? ""))) return true;
  return tools.length > 1 && !run.problems.some(({ command }) => command.test(last));
}
