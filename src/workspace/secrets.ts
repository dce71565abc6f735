import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { unescape } from "node:querystring";
import { parseEnv } from "node:util";
import { LRUCache } from "lru-cache";
import { PROVIDER_KEYS, OWN_SECRETS } from "../config/keys.ts";
import { PRESETS } from "../config/presets.ts";
import { shortHash } from "../core/hash.ts";
import type { Git } from "./git.ts";
import { NEVER_COMMITTED } from "./ignored.ts";
import { LaunchError } from "./launcher.ts";
import { Redactor } from "./redactor.ts";
import { textsAbsentFrom } from "./search.ts";
import { treeOf } from "./trees.ts";

/** No command of a project is given these, whatever the config says. */
export const KEY_VARIABLES = [
  ...Object.values(PROVIDER_KEYS).flat(),
  ...Object.values(PRESETS).flatMap(({ keys }) => keys),
  "GOOGLE_GENERATIVE_AI_API_KEY",
  ...OWN_SECRETS,
];

const MIN_LENGTH = 8;

/** Values that ordinary code is full of. Replacing them would damage it and hide nothing. */
const COMMONPLACE =
  /^(development|production|staging|disabled|postgres(ql)?|password|changeme|username|database|-----[A-Z ]+-----|(\w+:\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?(\/[a-z]{0,12}\d?)*)$/i;

export interface Secrets {
  /** For all that a model, a log or a person is shown. */
  readonly shown: Redactor;
  /** For snapshots. It spares a key that the user has committed, so that their file stays whole. */
  readonly committed: Redactor;
}

/** The keys that an environment holds, and the passwords in its URLs. */
export function keysIn(env: NodeJS.ProcessEnv, moreVariables: readonly string[] = []): string[] {
  const keys = [...KEY_VARIABLES, ...moreVariables].map((name) => env[name]?.trim() ?? "");
  const urls = Object.entries(env).filter(([name]) =>
    /^GREENBRANCH_REDIS_URL$|_proxy$|registry$|index_url$/i.test(name),
  );
  return [...keys, ...urls.flatMap(([, url = ""]) => passwordIn(url))].filter(isWorthHiding);
}

/** A value that stands in the files of one of the `origins` is left in them. */
export async function findSecrets(
  git: Git,
  root: string,
  keys: readonly string[],
  origins: readonly string[],
): Promise<Secrets> {
  let untracked = [...new Set([...keys, ...(await dotenvValues(git, root))])];
  for (const origin of origins) untracked = await notInTrackedFiles(git, origin, untracked);
  return { shown: new Redactor([...keys, ...untracked]), committed: new Redactor(untracked) };
}

export function isWorthHiding(value: string): boolean {
  return value.length >= MIN_LENGTH && !COMMONPLACE.test(value);
}

export function passwordIn(url: string): string[] {
  const password = /:\/\/[^:/\s]*:(\S+)@/.exec(url)?.[1];
  // A password too short to hide wherever it stands is still hidden in its URL.
  return password ? [password, unescape(password), ...(isWorthHiding(password) ? [] : [url])] : [];
}

async function dotenvValues(git: Git, root: string): Promise<string[]> {
  const skipped = NEVER_COMMITTED.map((pattern) => `--exclude=${pattern}`);
  const files = await git.fields([
    "ls-files",
    "-z",
    "--others",
    ...skipped,
    "--",
    ":(glob)**/.env*",
    ":(glob)**/*.env",
  ]);
  const texts = await Promise.all(
    files
      .filter((file) => !/\.(example|sample|template)$/.test(file))
      // What we cannot read, no command that we start can read either.
      .map((file) => readFile(join(root, file), "utf8").catch(() => "")),
  );
  return texts
    .flatMap((text) => Object.values<string | undefined>({ ...parseEnv(text.trimStart()) }))
    .flatMap((value = "") => [...value.split("\n"), ...passwordIn(value)])
    .map((value) => value.trim())
    .filter(isWorthHiding);
}

/** Searching every tracked file is the slow part of opening a workspace, and its answer seldom changes. */
const searches = new LRUCache<string, string[]>({ max: 100 });

async function notInTrackedFiles(git: Git, revision: string, values: readonly string[]): Promise<string[]> {
  if (values.length === 0) return [];
  try {
    const tree = await treeOf(git, revision);
    const question = shortHash([tree, values]);
    const untracked = searches.get(question) ?? (await textsAbsentFrom(git, tree, values));
    searches.set(question, untracked);
    return untracked;
  } catch (error) {
    if (error instanceof LaunchError) throw error;
    // If git cannot say, as when the repository is damaged, everything is hidden.
    return [...values];
  }
}
