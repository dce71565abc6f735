import { createContext, Script } from "node:vm";
import picomatch from "picomatch";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { clip } from "../text.ts";
import { linesOf, locate, readText } from "./files.ts";
import { defineTool, type ToolContext, ToolError } from "./tool.ts";

const MAX_LISTED = 500;
const MAX_MATCHES = 100;
const MAX_MATCH_CHARS = 240;
const FILES_AT_ONCE = 16;
/** Well under the time in which a worker must renew its locks. */
const MATCHING_MS = 500;
const SEARCH_MS = 30_000;

const scope = {
  path: z
    .string()
    .optional()
    .describe("A directory or file, relative to the repository root. Default: everything."),
  glob: z
    .string()
    .max(500)
    .optional()
    .describe("Only files that match, such as *.test.ts or src/**/*.{ts,tsx}."),
};

export const listFiles = defineTool({
  name: "list_files",
  effect: "read",
  description:
    "Lists the repository's files at any depth, leaving out those that git ignores. " +
    `Past ${MAX_LISTED} files it shows one level, with the number of files in each directory.`,
  input: z.object(scope),
  async run(input, context) {
    const { files, prefix } = await filesIn(input, context);
    if (files.length <= MAX_LISTED) return { output: files.join("\n") || "No files match." };
    const counts = new Map<string, number>();
    for (const file of files) {
      const entry = file.slice(0, file.indexOf("/", prefix.length) + 1) || file;
      counts.set(entry, (counts.get(entry) ?? 0) + 1);
    }
    const entries = [...counts].map(([entry, count]) =>
      entry.endsWith("/") ? `${entry} (${count} files)` : entry,
    );
    const note = `[${files.length} files are too many to list. Narrow the list with path or glob.]`;
    return { output: [...entries.slice(0, MAX_LISTED), note].join("\n") };
  },
});

export const search = defineTool({
  name: "search",
  effect: "read",
  description:
    "Finds the lines that match a regular expression in the repository's text files, leaving out those that git " +
    `ignores. Shows up to ${MAX_MATCHES} matches as path:line: text.`,
  input: z.object({
    pattern: z
      .string()
      .min(1)
      .max(1000)
      .describe(
        "A JavaScript regular expression, matched within one line. Escape ( [ . and the like to match them.",
      ),
    ...scope,
    ignore_case: z.boolean().optional(),
  }),
  async run(input, context) {
    const pattern = compile(input.pattern, input.ignore_case);
    const { files } = await filesIn(input, context);
    const deadline = Date.now() + SEARCH_MS;
    const matches: string[] = [];
    let searched = 0;
    while (searched < files.length && matches.length <= MAX_MATCHES && Date.now() < deadline) {
      context.signal.throwIfAborted();
      const batch = files.slice(searched, (searched += FILES_AT_ONCE));
      const found = await Promise.all(
        batch.map(async (file) => ({ file, lines: await searchable(file, context) })),
      );
      const inBatch = interruptibly(() =>
        found.flatMap(({ file, lines }) => matchesIn(file, lines, pattern)),
      );
      matches.push(...inBatch.slice(0, MAX_MATCHES + 1));
    }
    const complete = searched >= files.length && matches.length <= MAX_MATCHES;
    const note = complete
      ? []
      : ["[The search stopped early. Narrow it with path, glob or a stricter pattern.]"];
    return { output: [...matches.slice(0, MAX_MATCHES), ...note].join("\n") || "No matches." };
  },
});

async function filesIn({ path = "", glob }: { path?: string; glob?: string }, { checkout }: ToolContext) {
  const start = (await locate(checkout.root, path)).path;
  const prefix = start && `${start}/`;
  const under = (await checkout.listFiles()).filter((file) => file === start || file.startsWith(prefix));
  if (!glob) return { files: under, prefix };
  const matches = picomatch(glob.includes("/") ? glob : `**/${glob}`, { dot: true });
  const files = interruptibly(() =>
    under.filter((file) => matches(file) || matches(file.slice(prefix.length))),
  );
  return { files, prefix };
}

function compile(pattern: string, ignoreCase = false): RegExp {
  try {
    return new RegExp(pattern, ignoreCase ? "i" : "");
  } catch (error) {
    throw new ToolError(
      `${messageOf(error)}. Put a backslash before each character that is meant literally.`,
    );
  }
}

/** Redacted first, or matches and misses would spell a secret out. What cannot be read has no lines. */
async function searchable(file: string, { checkout, redact }: ToolContext): Promise<string[]> {
  const read = await locate(checkout.root, file)
    .then(readText)
    .catch(() => undefined);
  return linesOf(redact(read?.text ?? ""));
}

function matchesIn(file: string, lines: readonly string[], pattern: RegExp): string[] {
  return lines.flatMap((line, index) => {
    const at = line.search(pattern);
    if (at === -1) return [];
    const excerpt = line.length > MAX_MATCH_CHARS ? line.slice(Math.max(0, at - MAX_MATCH_CHARS / 3)) : line;
    return [`${file}:${index + 1}: ${clip(excerpt, MAX_MATCH_CHARS)}`];
  });
}

const runWork = new Script("work()");
const workScope = createContext();

/** A pattern can backtrack for years, and only a script's timeout can interrupt it. */
function interruptibly(work: () => string[]): string[] {
  workScope["work"] = work;
  try {
    return runWork.runInContext(workScope, { timeout: MATCHING_MS });
  } catch {
    throw new ToolError(
      "Matching took too long. Use a simpler pattern, without nested or repeated wildcards.",
    );
  } finally {
    workScope["work"] = undefined;
  }
}
