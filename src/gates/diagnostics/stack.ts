import { lineNumber, type Reported } from "./parser.ts";
import type { Locate } from "./paths.ts";

const MESSAGE_LINES = 14;
const FRAME = /^\s*(?:at |❯ |╭─\[ ?)(.+?):(\d+):\d+(\)?)(?: ?\]| \{)?$/;
const END_OF_MESSAGE = /^\s*(?:at |❯ |╭─\[|(?:> *)?\d+ ?\|)/;
const ERROR_CODES = [
  /^\w*Error \[([A-Z_]+)\]/,
  /^\[([A-Z_]+)\] /,
  /^(?:Error: )?(?:[a-z]+ )?(E[A-Z_]{3,})\b/,
  /^(\w+Error)\b/,
];

/** Reads a JavaScript error, as test runners print it: a message, then a stack. */
export function thrownError(body: readonly string[], locate: Locate, testFile?: string): Reported {
  const end = body.findIndex((line) => END_OF_MESSAGE.test(line));
  const message = (end === -1 ? body : body.slice(0, end))
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(0, MESSAGE_LINES);
  const place = firstOwnFrame(body, locate) ?? { file: locate(testFile), line: null };
  return { ...place, code: errorCode(message.slice(0, 2)), message: message.join("\n") };
}

function errorCode(opening: readonly string[]): string | null {
  const codes = ERROR_CODES.flatMap((pattern) => opening.map((line) => pattern.exec(line)?.[1]));
  return codes.find(Boolean) ?? null;
}

function firstOwnFrame(body: readonly string[], locate: Locate) {
  for (const text of body) {
    const [, place, line, closing] = FRAME.exec(text) ?? [];
    if (place === undefined) continue;
    const file = closing ? locate(place.slice(place.indexOf(" (") + 2)) : locate(...pathReadings(place));
    if (file !== null) return { file, line: lineNumber(line) };
  }
  return undefined;
}

/** Only a space parts a function's or project's name from its path, and a path may hold spaces too. */
export function pathReadings(text: string): string[] {
  const words = text.trim().split(" ");
  const absolute = words.findIndex((word) => word.startsWith("/") || word.startsWith("file://"));
  if (absolute !== -1) return [words.slice(absolute).join(" ")];
  return words.slice(0, 4).map((_, skipped) => words.slice(skipped).join(" "));
}
