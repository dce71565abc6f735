import type { Folder } from "../project.ts";
import { lastCommand, reach, scriptCall, type Scripts } from "../scripts.ts";
import { type Command, commandLine, positionOf, programOf, textsOf } from "../shell.ts";
import type { PackageManager } from "./package-manager.ts";

export interface NodeProject {
  readonly folder: Folder;
  readonly manager: PackageManager;
  readonly scripts: Scripts;
  /** Its own and its workspace root's, with their versions. */
  readonly dependencies: ReadonlyMap<string, string>;
}

export function runScript({ manager }: NodeProject, script: string): string {
  return script === "test" && manager.name !== "bun"
    ? manager.run.replace("run", "test")
    : `${manager.run} ${script}`;
}

/** The commands behind a command line that are tools, not calls of further scripts. */
export function toolCommands(line: string, { scripts }: NodeProject): Command[] {
  return reach(line, scripts).commands.filter((command) => {
    const call = scriptCall(command);
    const wrapped = positionOf(command, "c8", "nyc") >= 0;
    return !call || wrapped || (!call.elsewhere && !call.names.some((name) => scripts.has(name)));
  });
}

/** `line` with flags that reach `tool`, if it is the last command there. */
export function withFlags(
  line: string,
  tool: Command,
  flags: (command: Command) => readonly string[],
  { scripts }: NodeProject,
): string | undefined {
  const last = lastCommand(line, scripts);
  if (!last || !textsOf(tool).every((text, index) => last.command[index]?.text === text)) return undefined;
  return [line, ...last.separators, ...flags(last.command)].join(" ");
}

/** A command from a script, as it must be typed outside one. */
export function standalone(command: Command, { manager }: NodeProject): string {
  const program = programOf(command) ?? "";
  if (/^(node|npx|npm|pnpm|yarn|bunx?)$|\//.test(program)) return commandLine(command);
  const start = textsOf(command).indexOf(program);
  return [commandLine(command.slice(0, start)), manager.exec, commandLine(command.slice(start))]
    .join(" ")
    .trim();
}
