import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { WorkspaceSettings } from "../../src/config/settings.ts";
import { remove, systemTool } from "../../src/workspace/paths.ts";
import { openRepository } from "../../src/workspace/repository.ts";
import { openWorkspace } from "../../src/workspace/workspace.ts";

/** File contents by path. Null deletes. */
export type Files = Record<string, string | Uint8Array | null>;

export interface TestRepo {
  root: string;
  env: Record<string, string>;
  /** Runs git in the repository and returns its trimmed output. */
  git: (...args: string[]) => string;
  /** Writes the files, commits everything and returns the commit's id. */
  commit: (files: Files, message?: string) => string;
}

const folders: string[] = [];

export async function removeFolders(): Promise<void> {
  const made = folders.splice(0);
  // `rm` is many times cheaper than Node's own, but stops at a folder that a test has made read-only.
  await systemTool("rm", ["-rf", ...made]).catch(() => Promise.all(made.map(remove)));
}

/** An empty folder, removed after the file's last test. */
export function tempDir(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "gb-")));
  folders.push(folder);
  return folder;
}

const NETWORK_VARIABLES = /^(https?_proxy|no_proxy|SSL_CERT_(FILE|DIR))$/i;
const NPM_SETTINGS = ["registry", "cache", "cafile", "proxy", "https-proxy", "noproxy"];
let npmrc: string | undefined;

/** An environment built from scratch, whose home holds only what npm needs to reach its registry. */
export function cleanEnv(extra: Record<string, string> = {}): Record<string, string> {
  npmrc ??= execFileSync("npm", ["config", "get", ...NPM_SETTINGS], { encoding: "utf8" }).replace(
    /^.*=(null)?\n/gm,
    "",
  );
  const home = tempDir();
  writeFileSync(join(home, ".npmrc"), `${npmrc}audit=false\nfund=false\nupdate-notifier=false\n`);
  const network = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLES.test(name));
  // Extra certificates triple the time that Node takes to start, and npm ignores them if it has a cafile.
  const { NODE_EXTRA_CA_CERTS } = process.env;
  if (NODE_EXTRA_CA_CERTS && !/^cafile=/m.test(npmrc))
    network.push(["NODE_EXTRA_CA_CERTS", NODE_EXTRA_CA_CERTS]);
  return {
    ...(Object.fromEntries(network) as Record<string, string>),
    PATH: process.env.PATH!,
    HOME: home,
    GIT_CONFIG_NOSYSTEM: "1",
    ...extra,
  };
}

export function writeFiles(root: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const file = join(root, path);
    if (content === null) {
      rmSync(file, { recursive: true, force: true });
    } else {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    }
  }
}

export const identity = {
  GIT_AUTHOR_NAME: "Test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "Test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

const COMMIT = 'git add --all; git -c maintenance.auto=false commit --quiet --allow-empty --message "$1"';

/** A repository with one commit. Like a new machine, it has no git identity: only its own commits get one. */
export function createRepo(
  files: Files,
  options: { branch?: string; name?: string; env?: Record<string, string> } = {},
): TestRepo {
  const root = join(tempDir(), options.name ?? "repo");
  const env = cleanEnv(options.env);
  mkdirSync(root);
  const run = (program: string, args: string[]) =>
    execFileSync(program, args, {
      cwd: root,
      env: { ...env, ...identity },
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const git = (...args: string[]) => run("git", ["-c", "maintenance.auto=false", ...args]);
  // One shell costs this large process less than a start for each command.
  const record = (changed: Files, script: string, ...args: string[]) => {
    writeFiles(root, changed);
    return run("/bin/sh", ["-ec", script, "sh", ...args]);
  };
  const commit = (changed: Files, message = "Change files") =>
    record(changed, `${COMMIT}; git rev-parse HEAD`, message);
  record(files, `git init --quiet --initial-branch "$2"; ${COMMIT}`, "Start", options.branch ?? "main");
  return { root, env, git, commit };
}

/** A sandboxed workspace with nothing to install, unless the settings say otherwise. A repository keeps one home. */
export async function workspaceFor(repo: TestRepo, settings: Partial<WorkspaceSettings> = {}) {
  return openWorkspace({
    repository: await openRepository(repo.root, repo.env),
    home: homeOf(repo),
    env: repo.env,
    settings: {
      directory: ".",
      remote: null,
      install: null,
      sandbox: { network: false, read: [], env: [] },
      ...settings,
    },
  });
}

export function homeOf(repo: TestRepo): string {
  return repo.env.GREENBRANCH_HOME ?? join(repo.env.HOME!, "greenbranch");
}
