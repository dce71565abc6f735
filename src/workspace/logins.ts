import { lstat, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { makeParents } from "./homes.ts";
import { isRecord, parseJson } from "./json.ts";
import { hasRealParents, ifPresent, remove } from "./paths.ts";
import type { LoginFiles } from "./types.ts";

const MAX_LOGIN_BYTES = 1024 * 1024;
const RENEWABLE_FIELD = /^((access|refresh|id)(_?token)?|expir\w+|last_refresh)$/i;
const TOKEN = /^[\w.~+/=:-]+$/;
/** The digit tells a token from the name of the variable that holds one. */
const NAMED_SECRET =
  /(?:key|token|secret|password|access|refresh)["']?\s*[:=]\s*["']?(?=[^\s"']*\d)([\w.~+/=-]{16,})/gi;

/**
 * Copies a login into an agent's home, and returns what takes it away again. The agent never gets the user's own
 * files: a hook or a server that it added to them would run unconfined the next time that they used the CLI.
 */
export async function lendLogin(
  usersHome: string,
  agentsHome: string,
  { copied, renewable }: LoginFiles,
): Promise<() => Promise<void>> {
  const lent = new Map<string, Buffer>();
  for (const name of copied) {
    if (!(await makeParents(agentsHome, name))) continue;
    await remove(join(agentsHome, name));
    const content = await ifPresent(readFile(join(usersHome, name)));
    if (!content) continue;
    await writeFile(join(agentsHome, name), content, { mode: 0o600, flag: "wx" });
    lent.set(name, content);
  }
  return async () => {
    for (const name of copied) {
      if (!(await hasRealParents(agentsHome, name))) continue;
      const before = lent.get(name);
      if (before && renewable.includes(name))
        await returnTokens(join(agentsHome, name), join(usersHome, name), before);
      await remove(join(agentsHome, name));
    }
  };
}

/** Renewing a token can void the old one, which would log the user out. */
async function returnTokens(copy: string, original: string, before: Buffer): Promise<void> {
  const stats = await ifPresent(lstat(copy));
  if (!stats?.isFile() || stats.size > MAX_LOGIN_BYTES) return;
  const known = parseJson(before.toString());
  const renewed = JSON.stringify(withRenewed(known, parseJson(await readFile(copy, "utf8"))));
  if (renewed === JSON.stringify(known)) return;
  // If the user has logged in or out since, theirs is the newer.
  if ((await ifPresent(readFile(original)))?.equals(before)) await writeFileAtomic(original, renewed);
}

/** `known`, in which only tokens and their dates take their values from `offered`. */
function withRenewed(known: unknown, offered: unknown, field = ""): unknown {
  if (isRecord(known) && isRecord(offered)) {
    return Object.fromEntries(
      Object.entries(known).map(([name, value]) => [name, withRenewed(value, offered[name], name)]),
    );
  }
  const isPlain = typeof offered === "number" || (typeof offered === "string" && TOKEN.test(offered));
  return RENEWABLE_FIELD.test(field) && isPlain && typeof offered === typeof known ? offered : known;
}

/** The tokens in login files: each value with a name that says so, or a file's only word. */
export async function tokensIn(usersHome: string, names: readonly string[]): Promise<string[]> {
  const texts = await Promise.all(
    names.map((name) => readFile(join(usersHome, name), "utf8").catch(() => "")),
  );
  return texts.flatMap((text) =>
    TOKEN.test(text.trim()) ? [text.trim()] : [...text.matchAll(NAMED_SECRET)].map(([, token = ""]) => token),
  );
}
