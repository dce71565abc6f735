import { isUtf8 } from "node:buffer";
import { existsSync } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from "yaml";
import type { z } from "zod";
import { messageOf, SetupError } from "../core/errors.ts";
import { problemsOf, wording } from "./problems.ts";
import { type Config, configSchema } from "./schema.ts";
import { explainYamlError } from "./yaml-errors.ts";

export const CONFIG_FILES = ["greenbranch.yaml", "greenbranch.yml"];

const MAX_BYTES = 100_000;
const MAX_PROBLEMS = 10;

/** Valid YAML that means something other than it seems to. */
const SILENT_SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^[^#\n]*[:-] +[“‘].*[”’]\s*$/m, "This value is in curly quotes. Use straight ones."],
  [/^ *(- |[\w:-]+: +)! /m, 'YAML drops a leading "!". Put quotes around the value.'],
];

/** The config in the working tree at `root`, committed or not. */
export async function loadConfig(root: string): Promise<Config> {
  const [file, other] = CONFIG_FILES.filter((name) => existsSync(join(root, name)));
  if (!file) return {};
  if (other) throw new SetupError(`Both ${file} and ${other} exist. Keep one.`);
  return readYaml(root, file, configSchema);
}

/** The keys that name the project in Redis, as far as they can be read from a config that may be broken. */
export async function salvageProjectKeys(root: string): Promise<Pick<Config, "project" | "remote">> {
  const file = CONFIG_FILES.find((name) => existsSync(join(root, name)));
  const document = parseDocument(file ? await readText(root, file).catch(() => "") : "");
  const { project, remote } = configSchema.shape;
  return {
    project: project.safeParse(document.get("project")).data,
    remote: remote.safeParse(document.get("remote")).data,
  };
}

/** A file that a person wrote, with each of its faults named by line. */
export async function readYaml<T>(root: string, file: string, schema: z.ZodType<T>): Promise<T> {
  return parseYaml(await readText(root, file), file, schema);
}

async function readText(root: string, file: string): Promise<string> {
  const unreadable = (error: unknown): never => {
    throw new SetupError(`${file} cannot be read: ${messageOf(error)}`);
  };
  const stats = await stat(resolve(root, file)).catch(unreadable);
  if (!stats.isFile()) throw new SetupError(`${file} is not a file. Remove or rename it.`);
  if (stats.size > MAX_BYTES) throw new SetupError(`${file} is over the limit of ${MAX_BYTES / 1000} KB.`);
  const bytes = await readFile(resolve(root, file)).catch(unreadable);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new SetupError(`${file} is not UTF-8. Save it as UTF-8.`);
  // Text copied from a web page brings no-break spaces, which YAML and shells take for letters.
  return new TextDecoder().decode(bytes).replaceAll(/\r\n?/g, "\n").replaceAll("\u00A0", " ");
}

function parseYaml<T>(text: string, file: string, schema: z.ZodType<T>): T {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, stringKeys: true });
  const at = (offset: number) => `${file}:${lineCounter.linePos(offset).line}`;

  for (const [pattern, help] of SILENT_SLIPS) {
    const slip = pattern.exec(text);
    if (slip) throw new SetupError(`${at(slip.index)}: ${help}`);
  }
  const [fault] = [...document.errors, ...document.warnings];
  if (fault) throw new SetupError(`${at(fault.pos[0])}: ${explainYamlError(fault, text)}`);

  const result = schema.safeParse(valueOf(document, file), { error: wording });
  if (result.success) return result.data;
  const problems = result.error.issues.flatMap((issue) => problemsOf(issue, schema)).slice(0, MAX_PROBLEMS);
  throw new SetupError(
    problems.map(({ path, message }) => `${at(offsetOf(document, path))}: ${message}`).join("\n"),
  );
}

function valueOf(document: Document, file: string): unknown {
  // A section whose lines are all commented out is as good as absent.
  visit(document, {
    Pair: (_, { value }, ancestors) =>
      ancestors.length === 2 && isScalar(value) && value.source === "" && value.value === null
        ? visit.REMOVE
        : undefined,
  });
  try {
    return document.toJS() ?? {};
  } catch (error) {
    throw new SetupError(`${file}: ${messageOf(error)}. Put quotes around a value that starts with "*".`);
  }
}

/** Where the key at `path` stands or, if it is missing, its nearest parent. */
function offsetOf(document: Document, path: readonly PropertyKey[]): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && key.value === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}
