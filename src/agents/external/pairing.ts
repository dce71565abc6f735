import { programOfAgent } from "../../config/external.ts";
import { PROVIDER_KEYS } from "../../config/keys.ts";
import { PRESET_NAMES, type PresetName, PRESETS } from "../../config/presets.ts";
import { hasLogin, installCommand, isOnPath, keyOf } from "./installed.ts";

/** The executor is another CLI than the architect where there are two, so that none reviews its own work. */
const EXECUTORS: readonly PresetName[] = ["gemini", "codex", "opencode", "claude"];

export interface Survey {
  /** One line for each key and coding CLI that is here. */
  readonly found: string[];
  /** Set when coding CLIs are logged in and no key is set, which would otherwise decide. */
  readonly pairing?: { readonly architect: PresetName; readonly executor: PresetName };
}

/** Looks only at variables' and files' presence. It starts no program. */
export function surveyMachine(env: NodeJS.ProcessEnv): Survey {
  const keys = Object.values(PROVIDER_KEYS)
    .flat()
    .filter((name) => env[name]?.trim());
  const clis = PRESET_NAMES.flatMap((name) => describeCli(name, env) ?? []);
  const found = [...keys.map((name) => `${name} is set`), ...clis];
  const ready = PRESET_NAMES.filter((name) => isInstalled(name, env) && isLoggedIn(name, env));
  const [architect] = ready;
  if (keys.length > 0 || !architect) return { found };
  const executor = EXECUTORS.find((name) => name !== architect && ready.includes(name)) ?? architect;
  return { found, pairing: { architect, executor } };
}

function describeCli(name: PresetName, env: NodeJS.ProcessEnv): string | undefined {
  if (isInstalled(name, env)) {
    return isLoggedIn(name, env)
      ? `${name} is ready: --architect ${name} or --executor ${name}`
      : `${name} is installed, with no login found`;
  }
  return isOnPath(name, env)
    ? `${name} is installed, and needs its adapter: ${installCommand(name)}`
    : undefined;
}

function isInstalled(name: PresetName, env: NodeJS.ProcessEnv): boolean {
  return isOnPath(programOfAgent(PRESETS[name].command), env);
}

function isLoggedIn(name: PresetName, env: NodeJS.ProcessEnv): boolean {
  return hasLogin(name, env) || keyOf(name, env) !== undefined;
}
