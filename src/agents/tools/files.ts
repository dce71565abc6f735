import { isUtf8 } from "node:buffer";
import { lstat, mkdir, readFile, realpath } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { z } from "zod";
import { ToolError } from "./tool.ts";

const MAX_FILE_BYTES = 10 * 1024 * 1024;
const BOM = "\uFEFF";

export const pathParameter = z
  .string()
  .min(1)
  .describe("Relative to the repository root, such as src/index.ts.");

/** A place that is known to be inside the checkout. */
export interface Location {
  readonly absolute: string;
  /** Relative to the repository root, after following links. */
  readonly path: string;
}

export interface TextFile {
  /** Without its byte order mark. */
  readonly text: string;
  readonly bom: boolean;
}

/** Follows symbolic links, and refuses a path that ends outside the checkout or in git's own data. It need not exist. */
export async function locate(root: string, given: string): Promise<Location> {
  if (given.includes("\0")) throw new ToolError("A path cannot hold a NUL character.");
  const realRoot = await realpath(root);
  const absolute = await followLinks(resolve(realRoot, given), given);
  const path = relative(realRoot, absolute);
  const segments = path.split(sep);
  if (segments[0] === "..") {
    throw new ToolError(
      `${given} leads outside the repository. Give a path relative to the repository root.`,
    );
  }
  refuseGitData(segments, given);
  return { absolute, path };
}

/** Like `locate`, but a link at the end of the path stands for itself. */
export async function locateEntry(root: string, given: string): Promise<Location> {
  const name = basename(given);
  if (name === ".." || name.includes("\0")) return locate(root, given);
  refuseGitData([name], given);
  const parent = await locate(root, dirname(given));
  return { absolute: join(parent.absolute, name), path: join(parent.path, name) };
}

function refuseGitData(segments: readonly string[], given: string): void {
  if (segments.some((segment) => segment.toLowerCase() === ".git")) {
    throw new ToolError(`${given} is git's own data, which the tools cannot touch.`);
  }
}

async function followLinks(absolute: string, given: string): Promise<string> {
  if (!(await entryAt(absolute)))
    return join(await followLinks(dirname(absolute), given), basename(absolute));
  return realpath(absolute).catch(() => {
    throw new ToolError(`${given} goes through a symbolic link that leads nowhere.`);
  });
}

export async function entryAt(absolute: string) {
  return lstat(absolute).catch(() => undefined);
}

export async function readText({ absolute, path }: Location): Promise<TextFile> {
  const entry = await entryAt(absolute);
  if (!entry)
    throw new ToolError(`${path} does not exist. Paths start at the repository root; list_files shows them.`);
  if (entry.isDirectory())
    throw new ToolError(`${path || "."} is a directory. Use list_files to see what it holds.`);
  // Opening a pipe or a device could block for ever.
  if (!entry.isFile()) throw new ToolError(`${path} is not a regular file.`);
  if (entry.size > MAX_FILE_BYTES)
    throw new ToolError(`${path} is over 10 MB, too large for the file tools.`);
  const bytes = await readFile(absolute);
  if (!isUtf8(bytes) || bytes.includes(0)) {
    throw new ToolError(
      `${path} is binary or not UTF-8. The file tools leave it alone, since they would corrupt it.`,
    );
  }
  const text = bytes.toString();
  const bom = text.startsWith(BOM);
  return { text: bom ? text.slice(1) : text, bom };
}

/** All or nothing. An existing file keeps its mode. */
export async function writeText({ absolute }: Location, { text, bom }: TextFile): Promise<void> {
  await mkdir(dirname(absolute), { recursive: true });
  // The snapshot that follows is what survives a crash, so the file itself need not be synced.
  await writeFileAtomic(absolute, bom && !text.startsWith(BOM) ? BOM + text : text, { fsync: false });
}

export function linesOf(text: string): string[] {
  return text === "" ? [] : text.replace(/\r?\n$/, "").split(/\r?\n/);
}

/** Gives `text` the line ending that most lines of `model` have. */
export function withEndingsOf(model: string, text: string): string {
  const breaks = model.split("\n").length - 1;
  if (breaks === 0) return text;
  const windowsBreaks = model.split("\r\n").length - 1;
  return text.replaceAll(/\r?\n/g, windowsBreaks * 2 > breaks ? "\r\n" : "\n");
}
