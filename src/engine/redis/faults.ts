import { existsSync, readFileSync, statfsSync } from "node:fs";
import { SetupError, messageOf } from "../../core/errors.ts";
import type { ServerFolder } from "./folder.ts";

/** A failed write is rolled back, so a disk that is too full for it can still show a little room. */
const NEARLY_FULL_BYTES = 1024 * 1024;
const LOG_LINES_SHOWN = 4;

/** Redis exits when it cannot sync a write, and a full disk keeps the reason out of its log too. */
export function diskFault(folder: ServerFolder): SetupError | undefined {
  if (!existsSync(folder.path)) return undefined;
  const { bavail, bsize, blocks } = statfsSync(folder.path);
  const full =
    (blocks > 0 && bavail * bsize < NEARLY_FULL_BYTES) ||
    /No space left|quota exceeded|Short write/i.test(logTail(folder));
  return full
    ? new SetupError(
        `The disk that holds ${folder.path} is full. Nothing recorded is lost: free some space to go on.`,
      )
    : undefined;
}

export function exitFault(folder: ServerFolder): SetupError {
  return (
    diskFault(folder) ??
    new SetupError(
      `The private Redis stopped with an error. The end of ${folder.log} says:\n${logTail(folder)}`,
    )
  );
}

export function startFault(home: string, error: unknown): SetupError {
  if (error instanceof SetupError) return error;
  return new SetupError(
    `Cannot use the private Redis under ${home}: ${messageOf(error).trim()}. ` +
      "Mend that, or set GREENBRANCH_HOME to another folder on a local disk.",
  );
}

function logTail(folder: ServerFolder): string {
  const log = existsSync(folder.log) ? readFileSync(folder.log, "utf8") : "";
  return log.trim().split("\n").slice(-LOG_LINES_SHOWN).join("\n");
}
