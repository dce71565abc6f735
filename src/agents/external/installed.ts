import { existsSync, statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import which from "which";
import { programOfAgent } from "../../config/external.ts";
import { type PresetName, PRESETS } from "../../config/presets.ts";
import type { ExternalAgent } from "../../config/settings.ts";
import { SetupError } from "../../core/errors.ts";
import { homeOf } from "../../workspace/toolchains.ts";

/** Words that start a command line without being a program. */
const SHELL_WORDS = /^(cd|exec|exit|export|set|\.|:|if|for|while|case|read|trap|eval)$/;

export function checkInstalled(agent: ExternalAgent, env: NodeJS.ProcessEnv): void {
  const { command, preset, login } = agent;
  const program = programOfAgent(command);
  const isLookedUp = (/^[\w.+-]+$/.test(program) && !SHELL_WORDS.test(program)) || isAbsolute(program);
  if (isLookedUp && !isOnPath(program, env)) {
    const fix = preset ? `Run \`${installCommand(preset)}\`` : "Install it";
    throw new SetupError(
      `The agent ${program} is not on PATH. ${fix}, or choose another in greenbranch.yaml.`,
    );
  }
  const missing = login.find((name) => !isFile(join(homeOf(env), name)));
  if (missing) {
    throw new SetupError(
      `~/${missing}, in the login of ${program}, is not a file. Name each file, not its folder.`,
    );
  }
  if (preset && agent.env.length + login.length === 0 && !mayBeLoggedIn(preset, env)) {
    throw new SetupError(
      `${preset} has no login here. Run it once to log in, or set ${PRESETS[preset].keys.join(" or ")}.`,
    );
  }
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

export function isOnPath(program: string, env: NodeJS.ProcessEnv): boolean {
  return which.sync(program, { path: env.PATH ?? "", nothrow: true }) !== null;
}

export function installCommand(preset: PresetName): string {
  return `npm install -g ${PRESETS[preset].package}`;
}

export function keyOf(preset: PresetName, env: NodeJS.ProcessEnv): string | undefined {
  return PRESETS[preset].keys.map((name) => env[name]?.trim()).find(Boolean);
}

export function hasLogin(preset: PresetName, env: NodeJS.ProcessEnv): boolean {
  return PRESETS[preset].login.some((name) => existsSync(join(homeOf(env), name)));
}

/** Its settings can hold a key, or name a provider that needs none. */
function mayBeLoggedIn(preset: PresetName, env: NodeJS.ProcessEnv): boolean {
  const { keys, settings } = PRESETS[preset];
  const isSetUp = settings.some((name) => existsSync(join(homeOf(env), name)));
  return keys.length === 0 || isSetUp || hasLogin(preset, env) || keyOf(preset, env) !== undefined;
}
