import { resolveAgents } from "../config/agents.ts";
import { resolveGateSettings, resolveLimits } from "../config/resolve.ts";
import type { GateSettings, Settings } from "../config/settings.ts";
import { SetupError } from "../core/errors.ts";
import type { Base, Overrides } from "../steps/assignment.ts";
import { misspellings } from "../steps/crew.ts";
import type { Place } from "./place.ts";

export type BaseTip = Pick<Base, "name" | "commit">;

export async function baseOf({ repository, config }: Place, wanted = config.base): Promise<BaseTip> {
  const name = wanted ?? (await repository.defaultBranch());
  // A tag of the same name would otherwise win.
  const commit = (await repository.resolve(`refs/heads/${name}`)) ?? (await repository.resolve(name));
  if (commit) return { name, commit };
  throw new SetupError(`The base "${name}" is not a branch or commit of this repository. Name one that is.`);
}

/** The working tree's config, with what it leaves out detected from a commit's files. */
export async function gateSettingsAt(
  { repository, config }: Place,
  commit: string,
): Promise<{ settings: GateSettings; notes: string[] }> {
  const paths = await repository.listFiles(commit);
  return resolveGateSettings(config, { paths, read: (path) => repository.readFile(commit, path) });
}

export async function settingsAt(
  place: Place,
  commit: string,
  overrides: Overrides,
): Promise<{ settings: Settings; notes: string[] }> {
  const { config, env } = place;
  const gates = await gateSettingsAt(place, commit);
  const { agents, notes } = resolveAgents(config, env, overrides);
  const { preflight = [], reviews, committee } = config;
  const limits = resolveLimits(config, overrides);
  const { reviewers = [], gatekeeper } = reviews ?? {};
  const panel = typeof gatekeeper === "string" ? [...reviewers, gatekeeper] : reviewers;
  return {
    settings: { ...gates.settings, agents, limits, preflight, reviews, committee },
    notes: [...notes, ...gates.notes, ...misspellings({ agents }, panel)],
  };
}
