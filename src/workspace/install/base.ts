import type { Job } from "./job.ts";
import type { Installed, Step } from "./store.ts";

/** Installs the base as the user wrote it, once for all checkouts. Undefined if that fails. */
export async function installBase(job: Job): Promise<Installed | undefined> {
  const { files, signal } = job.site;
  const { key, ownSteps } = job.recipe;
  for (;;) {
    const saved = await job.reuse(key);
    if (saved) return saved;
    const made = await job.store.exclusively(key, signal, () => installUnlessSaved(job));
    if (job.failed) return undefined;
    // Another checkout has made it while we waited.
    if (!made) continue;
    // Trying the project's own steps may have changed the files, so then they are copied back.
    if (ownSteps.length === 0) await files.adopt(made);
    else if (!(await files.match(made, job.store)))
      throw new Error("The installed files could not be copied. Is the disk full?");
    return made;
  }
}

async function installUnlessSaved(job: Job): Promise<Installed | undefined> {
  const { files, settings } = job.site;
  const { key, tree } = job.recipe;
  if (await job.store.find(key)) return undefined;
  await files.forget();
  await job.showInstead(tree);
  if (!(await job.runInstaller(["/bin/sh", "-c", settings.command], settings.directory))) return undefined;
  return job.save(key, () => stepsThatWorkAsGates(job));
}

async function stepsThatWorkAsGates(job: Job): Promise<Step[]> {
  const working: Step[] = [];
  for (const step of job.recipe.ownSteps) if ((await job.runAsGate(step)).exitCode === 0) working.push(step);
  return working;
}
