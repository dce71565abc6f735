import { posix } from "node:path";
import { parse } from "shell-quote";

export interface Word {
  readonly text: string;
  /** As it must be typed to mean the same again. */
  readonly source: string;
}

/** One program and its arguments, after any variable assignments. */
export type Command = readonly Word[];

const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const TAKES_COMMAND_LINES = ["sh", "bash", "concurrently", "cross-env-shell"];

export function quote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

export function commandLine(command: Command): string {
  return command.map((word) => word.source).join(" ");
}

export function textsOf(command: Command): string[] {
  return command.map((word) => word.text);
}

/** The simple commands of a shell script, in order, without redirections. */
export function commandsOf(script: string): Command[] {
  return script
    .replaceAll(/\\\r?\n/g, " ")
    .split(/\r?\n/)
    .flatMap(splitLine)
    .flatMap((command) => [command, ...quotedCommands(command)]);
}

export function programOf(command: Command): string | undefined {
  return command.find(({ text }) => !ASSIGNMENT.test(text))?.text;
}

/** Where a command names one of these tools, behind wrappers and paths too; -1 if it does not. */
export function positionOf(command: Command, ...tools: string[]): number {
  return command.findIndex(({ text }) => tools.includes(toolName(text)));
}

export function uses(command: Command, ...tools: string[]): boolean {
  return positionOf(command, ...tools) >= 0;
}

export function hasFlag(command: Command, ...flags: string[]): boolean {
  return command.some(({ text }) => flags.includes(text.replace(/=(?!false$).*/, "")));
}

export function toolName(word: string): string {
  return word.startsWith("-") ? word : posix.basename(word).replace(/\.[cm]?js$/, "");
}

function splitLine(line: string): Command[] {
  const commands: Word[][] = [[]];
  let redirected = false;
  for (const token of tokensOf(line)) {
    const words = commands.at(-1) ?? [];
    if (redirected) redirected = false;
    else if (typeof token === "string") words.push(wordOf(token));
    else if ("pattern" in token) words.push({ text: token.pattern, source: token.pattern });
    else if ("op" in token && /[<>]/.test(token.op)) {
      redirected = true;
      if (/^[12]$/.test(words.at(-1)?.text ?? "")) words.pop();
    } else commands.push([]);
  }
  return commands.filter((words) => words.length > 0);
}

function tokensOf(line: string): ReturnType<typeof parse> {
  try {
    return parse(line, (variable) => `$${variable}`);
  } catch {
    // The parser refuses some substitutions that shells accept.
    return line.trim().split(/\s+/);
  }
}

function wordOf(text: string): Word {
  const [name = ""] = ASSIGNMENT.exec(text) ?? [];
  return { text, source: name + quote(text.slice(name.length)) };
}

function quotedCommands(command: Command): Command[] {
  if (!uses(command, ...TAKES_COMMAND_LINES)) return [];
  return command.filter(({ text }) => text.includes(" ")).flatMap(({ text }) => splitLine(text));
}
