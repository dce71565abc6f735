import { posix } from "node:path";
import { PRESET_NAMES, presetNamed, type PresetName, PRESETS } from "./presets.ts";
import { durationMs } from "./schema.ts";
import type { AgentSettings, ExternalAgent } from "./settings.ts";
import { commandsOf, programOf, textsOf } from "./shell.ts";

export const DEFAULT_AGENT_TIMEOUT_MS = 30 * 60_000;

interface Entry {
  readonly acp?: string;
  readonly command?: string;
  readonly env?: readonly string[];
  readonly login?: readonly string[];
  readonly timeout?: string;
}

export function isExternal(agent: AgentSettings): agent is ExternalAgent {
  return "protocol" in agent;
}

/** Undefined if the entry names a model. */
export function externalAgentOf({
  acp,
  command,
  env = [],
  login = [],
  timeout,
}: Entry): ExternalAgent | undefined {
  const options = { env, login, timeoutMs: timeout ? durationMs(timeout) : DEFAULT_AGENT_TIMEOUT_MS };
  if (command !== undefined) return { protocol: "command", command, ...options };
  if (acp === undefined) return undefined;
  const named = presetNamed(acp);
  const preset = named ?? presetRunBy(acp);
  return {
    protocol: "acp",
    command: named ? PRESETS[named].command : acp,
    ...(preset && { preset }),
    ...options,
  };
}

/** The files in the user's home folder that an agent gets a copy of. */
export function loginFilesOf({ preset, login }: ExternalAgent): {
  copied: string[];
  renewable: readonly string[];
} {
  const own = preset ? PRESETS[preset] : { login: [], settings: [] };
  return { copied: [...new Set([...own.login, ...own.settings, ...login])], renewable: own.login };
}

/** The program that an agent's command line starts with. */
export function programOfAgent(command: string): string {
  return programOf(commandsOf(command)[0] ?? []) ?? command;
}

/** A preset's program is known by its name, or by its package's name after a runner such as npx. */
function presetRunBy(command: string): PresetName | undefined {
  const program = posix.basename(programOfAgent(command));
  const packages = textsOf(commandsOf(command)[0] ?? []).map((word) => word.replace(/(?<=.)@[^/]*$/, ""));
  return PRESET_NAMES.find(
    (name) => programOfAgent(PRESETS[name].command) === program || packages.includes(PRESETS[name].package),
  );
}
