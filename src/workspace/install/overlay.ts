import { shortHash } from "../../core/hash.ts";
import { refusal } from "../process.ts";
import { listTree, MODE } from "../trees.ts";
import { installBase } from "./base.ts";
import { differingPaths, objectionTo, readChanges, updateCommand, withRequirements } from "./change.ts";
import type { Job } from "./job.ts";
import { type Manager, MANAGERS, NO_SCRIPTS } from "./managers.ts";
import type { Installed } from "./store.ts";

/** Installs changed manifests on top of the base's install, without scripts. Undefined if that fails. */
export async function installOverBase(job: Job, manager: Manager): Promise<Installed | undefined> {
  const saved = await job.reuse(await keyOf(job, manager));
  if (saved) return saved;
  const laid = await layOverBase(job, manager);
  if (!laid) return undefined;
  const command = await updateCommand(manager, laid.changes);
  if (!command) return laid.onBase;
  if (!(await runOnManifests(job, manager, command, job.site.settings.directory))) {
    // The agent that must mend the manifest still needs its tools.
    await job.reuse(job.recipe.key);
    return undefined;
  }
  // The key is taken again, since the lock file may have been updated.
  const installed = await job.save(await keyOf(job, manager), async () => laid.onBase.refresh);
  await job.site.files.adopt(installed);
  return installed;
}

export async function addToManifest(
  job: Job,
  manager: Manager,
  names: readonly string[],
  directory: string,
): Promise<void> {
  if (manager !== MANAGERS.pip) {
    if (await layOverBase(job, manager))
      await runOnManifests(job, manager, [...manager.add, ...names], directory);
    return;
  }
  const edited = await withRequirements(job.site.host.repository, job.tree, directory, names);
  if (edited) await job.showInstead((job.tree = edited));
  else job.last = refusal("There is no requirements.txt to add to. List the packages in pyproject.toml.");
}

/** Shows the base, installed, with the job's manifests laid over it. */
async function layOverBase(job: Job, manager: Manager) {
  const { repository } = job.site.host;
  const { recipe } = job;
  const entries = await job.entries();
  const manifests = differingPaths(recipe.entries, entries, manager.manifests);
  const changes = await readChanges(repository, recipe.tree, job.tree, manifests);
  const laidOver = [...manifests, ...differingPaths(recipe.entries, entries, manager.sources)];
  // Through a link, the package manager would read the user's registry settings and might quote them.
  const link = entries.find(({ mode, path }) => mode === MODE.symlink && laidOver.includes(path));
  const objection = link
    ? `${link.path} is a symlink. Make it an ordinary file.`
    : objectionTo(changes, recipe.registries);
  if (objection) {
    await installBase(job);
    job.last = refusal(objection);
    return undefined;
  }

  await job.showInstead(recipe.tree);
  const onBase = await installBase(job);
  if (!onBase) return undefined;
  await job.showInstead(await repository.takePaths(recipe.tree, job.tree, laidOver));
  return { changes, onBase };
}

/** Runs the package manager without scripts, and takes its edits to the manifests into the job's tree. */
async function runOnManifests(
  job: Job,
  { manifests }: Manager,
  argv: readonly string[],
  directory: string,
): Promise<boolean> {
  const { host, tree, files } = job.site;
  await files.forget();
  if (!(await job.runInstaller(argv, directory, NO_SCRIPTS))) return false;
  const captured = await job.site.capture((path) => manifests.test(path));
  const edited = differingPaths([...tree.entries.values()], await listTree(tree.git, captured), manifests);
  job.tree = await host.repository.takePaths(job.tree, captured, edited);
  return true;
}

async function keyOf(job: Job, { manifests }: Manager): Promise<string> {
  const inputs = (await job.entries()).filter(({ path }) => manifests.test(path));
  return shortHash([job.recipe.key, inputs]);
}
