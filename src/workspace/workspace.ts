import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { WorkspaceSettings } from "../config/settings.ts";
import { Git } from "./git.ts";
import { NEVER_COMMITTED } from "./ignored.ts";
import { remove } from "./paths.ts";
import { claimSlot, projectFolder } from "./pool.ts";
import { runProcess } from "./process.ts";
import { findSecrets, keysIn } from "./secrets.ts";
import type { Repository, Workspace } from "./types.ts";

export interface WorkspaceOptions {
  readonly repository: Repository;
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  readonly settings: WorkspaceSettings;
  readonly secretEnv?: readonly string[];
}

export async function openWorkspace({
  repository,
  home,
  env,
  settings,
  secretEnv,
}: WorkspaceOptions): Promise<Workspace> {
  const project = projectFolder(home, repository);
  const cacheDirectory = join(project, "cache");
  await mkdir(cacheDirectory, { recursive: true, mode: 0o700 });
  const secrets = await findSecrets(new Git(repository.root, env), repository.root, keysIn(env, secretEnv));
  return {
    repository,
    cacheDirectory,
    redact: (text) => secrets.shown.redact(text),
    keep: (runId, commit) => repository.keep(runId, commit, settings.remote),
    async obtain(commit) {
      if (settings.remote && !(await repository.resolve(commit)))
        await repository.fetchCommit(settings.remote, commit);
    },
    async lease({ commit, signal }) {
      const slot = await claimSlot(project);
      const root = join(slot.folder, "tree");
      await remove(root);
      await remove(join(slot.folder, "index"));
      await mkdir(root);
      const git = new Git(root, env, {
        GIT_DIR: repository.commonDirectory,
        GIT_WORK_TREE: root,
        GIT_INDEX_FILE: join(slot.folder, "index"),
      });
      await git.output(["read-tree", "--reset", "-u", commit]);
      const run = (argv: string[], directory: string, options: { timeoutMs: number; stdin?: string }) =>
        runProcess(argv, secrets.shown, {
          ...options,
          signal,
          cwd: join(root, directory),
          env: { PATH: env.PATH, HOME: env.HOME, CI: "true" },
        });
      const listFiles = () =>
        git.fields([
          "ls-files",
          "-z",
          "-co",
          "--exclude-standard",
          ...NEVER_COMMITTED.map((name) => `--exclude=${name}`),
        ]);
      const { install } = settings;
      return {
        root,
        install: async () =>
          install && run(["sh", "-c", install.command], install.directory, { timeoutMs: 600_000 }),
        addPackages: (names) =>
          run(["npm", "install", "--ignore-scripts", "--", ...names], settings.directory, {
            timeoutMs: 600_000,
          }),
        run: (command, options) => run(["sh", "-c", command], settings.directory, options),
        listFiles,
        async snapshot() {
          await git.output(["update-index", "--add", "--remove", "-z", "--stdin"], {
            input: (await listFiles()).map((path) => `${path}\0`).join(""),
          });
          return git.line(["write-tree"]);
        },
        release: () => slot.release(),
      };
    },
  };
}
