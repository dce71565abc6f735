import { unlink } from "node:fs/promises";
import { z } from "zod";
import type { Checkout } from "../../workspace/types.ts";
import {
  entryAt,
  linesOf,
  type Location,
  locate,
  locateEntry,
  pathParameter,
  readText,
  withEndingsOf,
  writeText,
} from "./files.ts";
import { seenOnlyInPart } from "./read.ts";
import { replaceOnce } from "./replace.ts";
import { defineTool, ToolError } from "./tool.ts";

export const writeFile = defineTool({
  name: "write_file",
  effect: "edit",
  description:
    "Creates a file, with any missing directories, or replaces all of an existing one. Give the complete content: " +
    "what you leave out is lost. To change part of a file, use edit_file. A file that you have read only in part " +
    "cannot be replaced.",
  input: z.object({ path: pathParameter, content: z.string().describe("The whole content of the file.") }),
  async run({ path, content }, { checkout, views }) {
    const location = await locate(checkout.root, path);
    const old = (await entryAt(location.absolute)) && (await readText(location));
    if (old && seenOnlyInPart(views, location.path)) {
      throw new ToolError(
        `You have seen only part of ${location.path}, so replacing it would lose the rest. Nothing changed. ` +
          "Use edit_file, or read the rest first.",
      );
    }
    await writeText(location, { text: withEndingsOf(old?.text ?? "", content), bom: old?.bom ?? false });
    const output = `${old ? "Replaced" : "Created"} ${location.path} (${linesOf(content).length} lines).`;
    return { output: output + (await noteIfIgnored(checkout, location)), view: { path: location.path } };
  },
});

export const editFile = defineTool({
  name: "edit_file",
  effect: "edit",
  description:
    "Replaces one passage of an existing file. old_text must match exactly one place: copy it from the file, " +
    "without line numbers, with just enough neighbouring lines to be unique. Both texts are literal. " +
    "The file keeps its line endings. Several edits in one reply are applied in order.",
  input: z.object({
    path: pathParameter,
    old_text: z.string().min(1).describe("The passage as it is now."),
    new_text: z.string().describe("What takes its place. Empty to delete the passage."),
  }),
  async run({ path, old_text, new_text }, { checkout }) {
    const location = await locate(checkout.root, path);
    const file = await readText(location);
    const { text, line, exact } = replaceOnce(file.text, old_text, new_text);
    await writeText(location, { ...file, text });
    const note = exact
      ? ""
      : " old_text differed from the file in whitespace; new_text was indented to match the file.";
    return {
      output: `Edited ${location.path} at line ${line}.${note}${await noteIfIgnored(checkout, location)}`,
    };
  },
});

export const deleteFile = defineTool({
  name: "delete_file",
  effect: "edit",
  description: "Deletes one file. To move a file or to delete a directory, use run_command.",
  input: z.object({ path: pathParameter }),
  async run({ path }, { checkout }) {
    const location = await locateEntry(checkout.root, path);
    const entry = await entryAt(location.absolute);
    if (!entry) throw new ToolError(`${location.path} does not exist.`);
    if (entry.isDirectory())
      throw new ToolError(`${path} is a directory, and delete_file deletes only files.`);
    await unlink(location.absolute);
    return { output: `Deleted ${location.path}.` };
  },
});

async function noteIfIgnored(checkout: Checkout, { path }: Location): Promise<string> {
  return (await checkout.keeps(path))
    ? ""
    : " Git does not track this path, so the change will not be committed and the gates will not see it.";
}
