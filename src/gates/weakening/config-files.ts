import { posix } from "node:path";
import { parse as parseJsonc } from "jsonc-parser";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { parseOrEmpty } from "../../config/manifest.ts";
import type { CommitFiles } from "../imports/commit-files.ts";
import { isRelative, moduleUseOf } from "../imports/specifiers.ts";
import { MAX_SOURCE_LENGTH, SCRIPT_FILE } from "../imports/syntax.ts";
import { PRODUCT_FOLDER } from "./gate-reach.ts";
import { holdsTests, readSource } from "./source.ts";
import { lex, wordsOf } from "./tokens.ts";

const LOADING_KEY =
  /^(setupFiles\w*|global(Setup|Teardown)|require|preload|extends|(test)?[eE]nvironment|(test)?[rR]unner|resolver|preset|reporters?|testResultsProcessor)$/;
const ENDINGS = ["", ".ts", ".js", ".mjs", ".cjs", ".json", "/index.ts", "/index.js"];

/** What a config file says, without its layout and comments. */
export function meaningOf(path: string, text: string): unknown {
  if (text.length > MAX_SOURCE_LENGTH) return text;
  if (SCRIPT_FILE.test(path)) return wordsOf(readSource(path, text).code);
  const parse = parserOf(path, text);
  const table = parse ? parseOrEmpty(parse, text) : {};
  if (Object.keys(table).length > 0) return table;
  return text
    .split("\n")
    .map((line) => line.trimEnd())
    .filter((line) => !/^\s*(#(?!!)|$)/.test(line));
}

function parserOf(path: string, text: string): ((text: string) => unknown) | undefined {
  if (/\.jsonc?$/.test(path) || /^\s*\{/.test(text)) return parseJsonc;
  if (/\.ya?ml$/.test(path)) return parseYaml;
  return path.endsWith(".toml") ? parseToml : undefined;
}

/** These configs and scripts, with all that they import or name as set-up. */
export async function withLoadedFiles(
  files: CommitFiles,
  paths: readonly string[],
  plainTests: ReadonlySet<string>,
): Promise<Set<string>> {
  const found = new Set(paths);
  for (const path of found) {
    const text = await files.read(path);
    const folder = posix.dirname(path);
    const imports = SCRIPT_FILE.test(path) ? moduleUseOf(path, text).imports : [];
    const imported = imports
      .filter(({ specifier }) => isRelative(specifier))
      .map(({ specifier }) => posix.join(folder, specifier))
      .filter((target) => !PRODUCT_FOLDER.test(target) && isHelper(target, path))
      // What a test imports is mostly the code that it tests.
      .filter((target) => !plainTests.has(path) || /config|setup|helper/i.test(target) || holdsTests(target));
    // Jest's rootDir is often `src`.
    const named = setupPaths(path, text).flatMap((name) => [
      posix.join(folder, name),
      posix.join(folder, "src", name),
    ]);
    for (const target of [...imported, ...named]) {
      const candidates = [...ENDINGS.map((ending) => target + ending), target.replace(/js$/, "ts")];
      const file = candidates.find((candidate) => files.paths.has(candidate));
      if (file && !file.endsWith("package.json")) found.add(file);
    }
  }
  return found;
}

/** Outside `src`, an import is still the product itself if it is an entry point or lies above its importer. */
function isHelper(target: string, importer: string): boolean {
  return (
    /config|setup/i.test(target) ||
    (!/^index\b/.test(target) && `/${target}`.startsWith(posix.join("/", importer, "..")))
  );
}

function setupPaths(path: string, text: string): string[] {
  if (text.length > MAX_SOURCE_LENGTH) return [];
  if (/\.ya?ml$/.test(path)) return setupPaths("", JSON.stringify(parseOrEmpty(parseYaml, text)));
  const tokens = lex("web", text);
  let key = "";
  return tokens.flatMap((token, index) => {
    if (/^[:=]$/.test(tokens[index + 1]?.text ?? "")) key = token.text;
    else if (token.kind === "string" && LOADING_KEY.test(key)) return token.text.replace("<rootDir>", ".");
    return [];
  });
}
