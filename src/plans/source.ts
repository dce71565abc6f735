import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { messageOf, SetupError } from "../core/errors.ts";
import { type Place, refusal } from "./draft.ts";
import { MAX_PLAN_BYTES } from "./limits.ts";

export interface Source {
  /** The name that messages give it. */
  readonly file: string;
  /** With no BOM, and with `\n` ending every line. */
  readonly text: string;
}

const MERGE_MARKER = /^(?:<{7}|>{7})(?: |$)/;
const utf8 = new TextDecoder();

/** Synchronous, because a folder of thousands of small files reads several times faster so. */
export function readSource(path: string, file: string): Source {
  const bytes = readBytes(path, file);
  // Text copied from a web page brings no-break spaces, which YAML and JSON do not take for spaces.
  const text = withUnixLines(utf8.decode(bytes)).replaceAll("\u00A0", " ");
  if (!isUtf8(bytes)) {
    const line = text.slice(0, text.indexOf("\uFFFD")).split("\n").length;
    throw refusal({ file, line }, "this is not UTF-8 text. Save the plan as UTF-8.");
  }
  return { file, text };
}

export function withUnixLines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

export function checkSize(bytes: number, file: string): void {
  if (bytes > MAX_PLAN_BYTES) {
    throw new SetupError(`${file} is over ${MAX_PLAN_BYTES / 2 ** 20} MiB, the limit for a plan. Split it.`);
  }
}

export function checkNotMergeMarker(line: string, at: Place): void {
  if (MERGE_MARKER.test(line)) {
    throw refusal(at, "this is a merge conflict marker. Resolve the conflict first.");
  }
}

function readBytes(path: string, file: string): Buffer {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new SetupError(`${file} is not a regular file. Save the plan to one.`);
    checkSize(stats.size, file);
    return readFileSync(path);
  } catch (error) {
    if (error instanceof SetupError) throw error;
    throw new SetupError(
      `Cannot read the plan ${file}: ${messageOf(error)}. Check the path given by --plan or by "plan" in greenbranch.yaml.`,
    );
  }
}
