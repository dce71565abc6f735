import { delimiter } from "node:path";
import { LRUCache } from "lru-cache";
import { SetupError } from "../core/errors.ts";
import type { Exit } from "./launcher.ts";
import { pathFolders } from "./paths.ts";
import { runTool } from "./tools.ts";

export interface GitOptions {
  readonly input?: string | Buffer;
  readonly env?: NodeJS.ProcessEnv;
}

export interface GitResult extends Exit {
  readonly stdout: string;
}

const DEADLINE_MS = 10 * 60_000;

/** Settings that keep git from running the user's programs, tidying their repository, losing a write or escaping a name. */
const SETTINGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.fsync=committed,reference",
  "core.splitIndex=false",
  "core.quotePath=false",
  "core.filesRefLockTimeout=5000",
  "core.packedRefsTimeout=5000",
  "gc.auto=0",
  "maintenance.auto=false",
  "i18n.commitEncoding=UTF-8",
].flatMap((setting) => ["-c", setting]);

/** Git sets these for hooks and aliases. Inherited, they would aim our commands at something else. */
const REDIRECTING =
  /^GIT_(DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|PREFIX|SHALLOW_FILE|GRAFT_FILE|QUARANTINE_PATH|DIFF_OPTS|EXTERNAL_DIFF|\w+_PATHSPECS)$/;

const FULL_ID = /^[0-9a-f]{40}([0-9a-f]{24})?$/;

/** Entries are short-lived, since git may collect an object that no ref holds. */
const answers = new LRUCache<string, GitResult>({
  ttl: 30_000,
  maxSize: 16 * 2 ** 20,
  sizeCalculation: ({ bytes }, key) => 2 * bytes.length + key.length + 200,
});
/** A question that is put twice at once starts one process. */
const asking = new Map<string, Promise<GitResult>>();

const DAMAGED =
  /(unable to|could not) read (tree |sha1 file of .*)?\(?[\da-f]{40}|not a tree object|failed to unpack tree|invalid object \d|(object|loose object) .* is (corrupt|empty)/i;

/** Runs git in one folder, with no hook and no prompt. */
export class Git {
  readonly #cwd: string;
  readonly #env: NodeJS.ProcessEnv;

  constructor(cwd: string, env: NodeJS.ProcessEnv, overrides: NodeJS.ProcessEnv = {}) {
    this.#cwd = cwd;
    this.#env = {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !REDIRECTING.test(name))),
      // A relative or empty entry would let a checkout supply its own `git`.
      PATH: pathFolders(env).join(delimiter) || "/dev/null",
      GIT_TERMINAL_PROMPT: "0",
      GIT_ASKPASS: "",
      GCM_INTERACTIVE: "never",
      SSH_ASKPASS_REQUIRE: "never",
      GIT_OPTIONAL_LOCKS: "0",
      LC_ALL: "C",
      ...overrides,
    };
  }

  /** For commands whose exit code is an answer. */
  async attempt(args: readonly string[], { input, env }: GitOptions = {}): Promise<GitResult> {
    const argv = ["git", ...SETTINGS, ...args];
    const exit = await runTool({ argv, cwd: this.#cwd, env: { ...this.#env, ...env }, input }, DEADLINE_MS);
    return { ...exit, stdout: exit.bytes.toString() };
  }

  /**
   * For questions whose answer is settled for good if the objects are given by their ids. A name may move, and a
   * missing object may yet be fetched, so neither of those answers is remembered.
   */
  async about(objects: readonly string[], args: readonly string[]): Promise<GitResult> {
    if (!objects.every((object) => FULL_ID.test(object))) return this.attempt(args);
    const key = [this.#cwd, ...args].join("\0");
    const underWay = asking.get(key);
    const known = underWay ? await underWay : answers.get(key);
    if (known?.exitCode === 0) return known;
    const answer = this.attempt(args).finally(() => asking.delete(key));
    asking.set(key, answer);
    const result = await answer;
    if (result.exitCode === 0) answers.set(key, result);
    return result;
  }

  async outputAbout(objects: readonly string[], args: readonly string[]): Promise<string> {
    return stdoutOf(args, await this.about(objects, args));
  }

  async output(args: readonly string[], options?: GitOptions): Promise<string> {
    return stdoutOf(args, await this.attempt(args, options));
  }

  async line(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.output(args, options)).replace(/\n$/, "");
  }

  /** The output without its last newline, or undefined if the command fails. */
  async lineIfAny(args: readonly string[], options?: GitOptions): Promise<string | undefined> {
    const { exitCode, stdout } = await this.attempt(args, options);
    return exitCode === 0 ? stdout.replace(/\n$/, "") : undefined;
  }

  async lines(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.output(args, options)).split("\n").slice(0, -1);
  }

  /** The fields of a command run with `-z`. */
  async fields(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return (await this.output(args, options)).split("\0").slice(0, -1);
  }
}

function stdoutOf(args: readonly string[], result: GitResult): string {
  if (result.exitCode !== 0) throw gitFailure(args[0], result);
  return result.stdout;
}

export function gitFailure(command: string | undefined, { stderr }: GitResult): Error {
  const message = `git ${command} failed: ${withoutUrlCredentials(stderr.trim())}`;
  return DAMAGED.test(stderr)
    ? new SetupError(
        `${message}\nThe repository lacks an object or has a damaged one. \`git fsck\` says which.`,
      )
    : new Error(message);
}

function withoutUrlCredentials(message: string): string {
  return message.replace(/(?<=:\/\/)[^/\s]*@/g, "");
}

/** Input for a command run with `-z --stdin`. */
export function nulTerminated(fields: readonly string[]): string {
  return fields.map((field) => `${field}\0`).join("");
}
