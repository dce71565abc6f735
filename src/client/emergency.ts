import { loadConfig, salvageProjectKeys } from "../config/load.ts";
import { openRepository } from "../workspace/repository.ts";
import { repositoryAround } from "./challenges/origin.ts";
import { stopChallenges } from "./challenges/stop.ts";
import { stopAll } from "./control.ts";
import { homeOf, type PlaceOptions } from "./place.ts";
import { openProject } from "./project.ts";

export interface Stopped {
  /** The ids of the runs that were paused. */
  readonly stopped: readonly string[];
  readonly challenges: number;
}

/** `greenbranch stop`: ends the user's challenges and pauses the project's runs. */
export async function emergencyStop(where: Required<PlaceOptions>): Promise<Stopped> {
  const challenges = await stopChallenges(where);
  // A challenge needs no repository, so neither does ending one.
  const isOutside = challenges > 0 && !(await repositoryAround(where));
  return { stopped: isOutside ? [] : await stopRuns(where), challenges };
}

/** A slip made in the config while runs are spending must not stand in the way. */
async function stopRuns({ cwd, env }: Required<PlaceOptions>): Promise<string[]> {
  const repository = await openRepository(cwd, env);
  const config = await salvageProjectKeys(repository.root);
  const project = await openProject({ cwd, env, repository, home: homeOf(env, cwd), config });
  const stopped = await stopAll(project).finally(() => project.engine.close());
  // The slip may be in the project's name. Its message is then the answer, and not that nothing was running.
  if (stopped.length === 0) await loadConfig(repository.root);
  return stopped;
}
