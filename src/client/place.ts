import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { loadConfig } from "../config/load.ts";
import type { Config } from "../config/schema.ts";
import type { Host } from "../steps/host.ts";
import { openRepository } from "../workspace/repository.ts";

export interface PlaceOptions {
  /** Any folder inside the repository. Default: the process's. */
  readonly cwd?: string;
  /** Default: the process's. */
  readonly env?: NodeJS.ProcessEnv;
}

/** A repository and its config, on this machine. It needs no Redis. */
export interface Place extends Host {
  readonly cwd: string;
  readonly config: Config;
}

export async function openPlace({ cwd = process.cwd(), env = process.env }: PlaceOptions): Promise<Place> {
  const repository = await openRepository(cwd, env);
  return { cwd, env, repository, home: homeOf(env, cwd), config: await loadConfig(repository.root) };
}

export function homeOf(env: NodeJS.ProcessEnv, cwd: string): string {
  if (env.GREENBRANCH_HOME) return resolve(cwd, env.GREENBRANCH_HOME);
  return join(env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local", "state"), "greenbranch");
}

/** Who the journal says has acted. */
export function userOf(env: NodeJS.ProcessEnv): string {
  return env.USER || env.LOGNAME || "operator";
}
