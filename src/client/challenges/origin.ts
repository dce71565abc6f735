import { loadConfig } from "../../config/load.ts";
import type { Config } from "../../config/schema.ts";
import { SetupError } from "../../core/errors.ts";
import type { Workflow } from "../../core/workflow.ts";
import { openRepository } from "../../workspace/repository.ts";
import type { Repository } from "../../workspace/types.ts";
import type { FollowOptions } from "../follow.ts";
import type { PlaceOptions } from "../place.ts";
import { untilStopped } from "./stop.ts";

export interface ChallengeOptions extends PlaceOptions, Pick<FollowOptions, "onUpdate" | "signal"> {
  readonly onNote?: (note: string) => void;
}

/** Where the user stands, which need not be in a repository. Its config lends the agents and limits. */
export interface Origin extends Required<PlaceOptions>, Omit<ChallengeOptions, keyof PlaceOptions> {
  readonly config: Config;
  readonly workflows: readonly Workflow[];
  /** The caller's, and also the emergency stop. */
  readonly signal: AbortSignal;
}

export async function fromOrigin<Value>(
  options: ChallengeOptions,
  workflows: readonly Workflow[],
  work: (origin: Origin) => Promise<Value>,
): Promise<Value> {
  const { cwd = process.cwd(), env = process.env } = options;
  const config = await loadConfig((await repositoryAround({ cwd, env }))?.root ?? cwd);
  return untilStopped({ cwd, env }, (stopped) => {
    const signal = options.signal ? AbortSignal.any([options.signal, stopped]) : stopped;
    return work({ ...options, cwd, env, config, workflows, signal });
  });
}

export function repositoryAround({ cwd, env }: Required<PlaceOptions>): Promise<Repository | undefined> {
  return openRepository(cwd, env).catch((error: unknown) => {
    if (error instanceof SetupError) return undefined;
    throw error;
  });
}
