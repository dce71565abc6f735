import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { join, posix } from "node:path";
import pLimit from "p-limit";
import type { WorkspaceSettings } from "../config/settings.ts";
import { whileFrozen } from "./freeze.ts";
import { borrowHistory, writeGitDirectory } from "./git-directory.ts";
import { Git } from "./git.ts";
import type { Host } from "./host.ts";
import { exactPattern, LOCK_FILES, NEVER_COMMITTED } from "./ignored.ts";
import { InstalledFiles } from "./install/installed-files.ts";
import { Installer } from "./install/installer.ts";
import { ifPresent, remove } from "./paths.ts";
import type { Slot } from "./pool.ts";
import { refusal } from "./process.ts";
import type { Redactor } from "./redactor.ts";
import { Shell } from "./shell.ts";
import { isKept, presentFiles, snapshot } from "./snapshot.ts";
import type { Checkout, LeaseRequest } from "./types.ts";
import { WorkTree } from "./work-tree.ts";

/** Fills a slot with a commit's files. `committed` redacts what snapshots may not hold. */
export async function openCheckout(
  host: Host,
  settings: WorkspaceSettings,
  committed: Redactor,
  slot: Slot,
  request: LeaseRequest,
): Promise<Checkout> {
  const { repository, env } = host;
  const root = join(slot.folder, "tree");
  const scratch = join(slot.folder, "scratch");
  const state = join(slot.folder, "git");
  const released = new AbortController();
  const signal = AbortSignal.any([request.signal, released.signal]);

  const tree = new WorkTree({ root, state, source: repository, env });
  const git = new Git(repository.root, env);
  const [files, excludes, objects] = await Promise.all([
    InstalledFiles.open(tree, slot.folder),
    usersExcludes(git, repository.commonDirectory),
    objectFolders(repository.commonDirectory),
    remove(scratch),
  ]);
  if (!settings.install) await files.forget();

  const show = async (id: string) => {
    await tree.reset(id, files.roots);
    await writeFile(join(state, "info", "exclude"), excludes);
    await writeOwnRepository(tree, repository.commonDirectory, request.commit, id, excludes);
  };
  // A project that keeps no lock file gets none from us.
  const locks = LOCK_FILES.map((name) => posix.join(settings.install?.directory ?? settings.directory, name));
  const ignored = () => [...files.roots, ...locks].map(exactPattern);
  const capture = async (wanted?: (path: string) => boolean) =>
    (await snapshot(tree, ignored(), committed, wanted)) ?? repository.treeOf(tree.written);
  const shell = new Shell(host, { root, scratch, objects }, signal);
  const installer =
    settings.install &&
    new Installer({
      host,
      settings: settings.install,
      tree,
      files,
      shell,
      base: request.base,
      signal,
      show,
      capture,
    });
  await show(request.commit);

  // Nothing may still be at work in the folder, or start there, once it is another attempt's.
  const underWay = new Set<Promise<unknown>>();
  const whileLeased = async <T>(action: () => Promise<T>): Promise<T> => {
    released.signal.throwIfAborted();
    const work = action();
    underWay.add(work);
    return work.finally(() => underWay.delete(work));
  };
  // An install swaps the folder's files for a while.
  const inTurn = pLimit(1);
  const onFiles = <T>(action: () => Promise<T>) => whileLeased(() => inTurn(action));
  let agentPid: number | undefined;
  let releasing: Promise<void> | undefined;

  return {
    root,
    install: () => onFiles(async () => installer?.install() ?? null),
    addPackages: (names) =>
      onFiles(
        async () =>
          installer?.add(names, settings.directory) ??
          refusal("This project installs nothing, so packages cannot be added."),
      ),
    run: (command, { timeoutMs }) => whileLeased(() => shell.run(command, settings.directory, timeoutMs)),
    async startAgent(launch) {
      const starting = whileLeased(() => shell.startAgent(launch));
      const ended = whileLeased(async () => {
        const agent = await starting;
        agentPid = agent.pid;
        await agent.ended;
      });
      // The caller hears of a failure from the agent itself.
      void ended.catch(() => {}).finally(() => (agentPid = undefined));
      return starting;
    },
    listFiles: () => onFiles(() => presentFiles(tree, ignored())),
    keeps: (path) => onFiles(() => isKept(tree, ignored(), path)),
    snapshot: (wanted) =>
      onFiles(() => (agentPid ? whileFrozen(agentPid, () => capture(wanted)) : capture(wanted))),
    fingerprint: () => onFiles(() => shell.fingerprint()),
    release() {
      released.abort(new Error("The checkout has been released."));
      releasing ??= Promise.allSettled(underWay).then(() => slot.release());
      return releasing;
    },
  };
}

/** A `.git` for the commands that run in the checkout. We write it and never read it. */
async function writeOwnRepository(
  tree: WorkTree,
  lender: string,
  head: string,
  shown: string,
  excludes: string,
): Promise<void> {
  const folder = join(tree.root, ".git");
  const index = join(folder, "index");
  await mkdir(folder);
  await writeGitDirectory(folder, head);
  await borrowHistory(folder, lender);
  await writeFile(join(folder, "info", "exclude"), [excludes, ...NEVER_COMMITTED].join("\n"));
  if (shown === head) await cp(tree.indexFile, index, { preserveTimestamps: true });
  else await tree.git.output(["read-tree", head], { env: { GIT_INDEX_FILE: index } });
}

/** What the user ignores in every repository, and in this one alone. */
async function usersExcludes(git: Git, commonDirectory: string): Promise<string> {
  const everywhere = await git.lineIfAny(["config", "--path", "core.excludesFile"]);
  const files = [...(everywhere ? [everywhere] : []), join(commonDirectory, "info", "exclude")];
  return (await Promise.all(files.map((file) => ifPresent(readFile(file, "utf8"))))).join("\n");
}

/** The repository's objects, and those that it borrows in turn. */
async function objectFolders(commonDirectory: string): Promise<string[]> {
  const own = join(commonDirectory, "objects");
  const alternates = (await ifPresent(readFile(join(own, "info", "alternates"), "utf8"))) ?? "";
  return [own, ...(alternates.match(/^[^#\n].*/gm) ?? []).map((path) => posix.resolve(own, path))];
}
