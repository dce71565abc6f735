import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { surveyMachine } from "../agents/external/pairing.ts";
import { describeCast, resolveAgents } from "../config/agents.ts";
import { CONFIG_FILES } from "../config/load.ts";
import type { GateSettings } from "../config/settings.ts";
import { configTemplate } from "../config/template.ts";
import { SetupError } from "../core/errors.ts";
import type { Place } from "./place.ts";
import { baseOf, gateSettingsAt } from "./settings.ts";
import { findPlan } from "./tasks.ts";

/** Writes what was detected to a commented `greenbranch.yaml`. */
export async function initConfig(
  place: Place,
): Promise<{ path: string; settings: GateSettings; notes: string[] }> {
  const { root } = place.repository;
  const existing = CONFIG_FILES.find((name) => existsSync(join(root, name)));
  if (existing) throw new SetupError(`${existing} exists already. Edit it, or remove it and run this again.`);

  const { settings, notes } = await gateSettingsAt(place, (await baseOf(place)).commit);
  // A missing key or an unreadable plan is worth knowing of, but the gates can be written without them.
  const optional = async <Value>(find: () => Value | Promise<Value>) => {
    try {
      return await find();
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      notes.push(error.message);
      return undefined;
    }
  };
  const { found, pairing } = surveyMachine(place.env);
  const agents = await optional(() => resolveAgents({}, place.env, pairing));
  const plan = await optional(() => findPlan(place));
  const path = join(root, "greenbranch.yaml");
  await writeFile(path, configTemplate(settings, { agents: agents?.agents, plan: plan?.source }), {
    flag: "wx",
  });
  return {
    path,
    settings,
    notes: [...notes, ...found, ...(agents ? [describeCast(agents.agents), ...agents.notes] : [])],
  };
}
