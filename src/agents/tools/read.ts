import { z } from "zod";
import { shortHash } from "../../core/hash.ts";
import type { FileView } from "../facts.ts";
import { clip } from "../text.ts";
import { linesOf, locate, pathParameter, readText } from "./files.ts";
import { defineTool, ToolError } from "./tool.ts";

const MAX_LINES = 2000;
const MAX_CHARS = 40_000;
const MAX_LINE_CHARS = 4000;

export const readFile = defineTool({
  name: "read_file",
  effect: "read",
  description:
    "Reads a UTF-8 text file. Each line comes after its number and a tab, which are not part of the file. " +
    `One call shows at most ${MAX_LINES} lines or ${MAX_CHARS} characters, and says where to go on. ` +
    "In a long file, use search first and read only the range you need. To read several files, make the calls in one reply.",
  input: z.object({
    path: pathParameter,
    offset: z.int().min(0).optional().describe("The number of the first line to show. Lines count from 1."),
    limit: z.int().min(1).optional().describe("How many lines to show."),
  }),
  async run({ path, offset = 1, limit = MAX_LINES }, { checkout, redact }) {
    if (path.split("/").includes("node_modules")) await checkout.install();
    const location = await locate(checkout.root, path);
    const { text } = await readText(location);
    const visible = redact(text);
    const lines = linesOf(visible);
    if (lines.length === 0) return { output: "[The file is empty.]", view: { path: location.path } };
    if (offset > lines.length) throw new ToolError(`${location.path} has only ${lines.length} lines.`);

    const first = Math.max(offset, 1);
    const shown = numbered(lines.slice(first - 1, first - 1 + Math.min(limit, MAX_LINES)), first);
    const last = first + shown.length - 1;
    const exact =
      visible === text && lines.slice(first - 1, last).every((line) => line.length <= MAX_LINE_CHARS);
    const notes = [
      shown.length < lines.length && `Lines ${first}-${last} of ${lines.length}.`,
      last < lines.length && `Go on with offset ${last + 1}.`,
      !exact && "Very long lines are cut short and secrets are hidden.",
    ].filter(Boolean);
    const version = shortHash(text);
    return {
      output: [...shown, ...(notes.length > 0 ? [`[${notes.join(" ")}]`] : [])].join("\n"),
      view: {
        path: location.path,
        part: { version, lines: lines.length, range: exact ? [first, last] : null },
      },
    };
  },
});

function numbered(lines: readonly string[], first: number): string[] {
  let room = MAX_CHARS;
  return lines
    .map((line, index) => `${first + index}\t${clip(line, MAX_LINE_CHARS)}`)
    .filter((line) => (room -= line.length + 1) >= 0);
}

/** True if the model has been shown some of a file but never all of one version, in however many reads. */
export function seenOnlyInPart(views: readonly FileView[], path: string): boolean {
  const parts = views.filter((view) => view.path === path).map((view) => view.part);
  const isWhole = (version: string, lines: number) => {
    const ranges = parts.flatMap((part) => (part?.version === version && part.range ? [part.range] : []));
    const reach = ranges
      .toSorted(([a], [b]) => a - b)
      .reduce((reached, [first, last]) => (first <= reached + 1 ? Math.max(reached, last) : reached), 0);
    return reach >= lines;
  };
  return parts.length > 0 && parts.every((part) => part && !isWhole(part.version, part.lines));
}
