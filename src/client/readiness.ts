import which from "which";
import { requiredPrograms } from "../config/resolve.ts";
import type { GateSettings, Settings } from "../config/settings.ts";
import { SetupError } from "../core/errors.ts";
import { runOnHost } from "../workspace/process.ts";
import { probeSandbox } from "../workspace/sandbox-probe.ts";
import type { Place } from "./place.ts";

const PREFLIGHT_TIMEOUT_MS = 10 * 60_000;
const MAX_PREFLIGHT_OUTPUT = 2000;

/** Refuses, before anything is spent, a machine that could not finish the work. */
export async function checkMachine(place: Place, settings: Settings): Promise<void> {
  const { checkAgents } = await import("../agents/readiness.ts");
  checkAgents(settings.agents, place.env);
  await checkGateTools(place, settings);
}

export async function checkGateTools({ env }: Place, settings: GateSettings): Promise<void> {
  checkPrograms(env, settings);
  if (settings.sandbox) await probeSandbox(env);
}

export function checkPrograms(env: NodeJS.ProcessEnv, settings: GateSettings): void {
  const missing = requiredPrograms(settings).filter(
    (name) => !which.sync(name, { path: env.PATH, nothrow: true }),
  );
  if (missing.length === 0) return;
  throw new SetupError(
    `The project's commands need ${missing.join(" and ")}, which is not on PATH. Install it, or set "install" and "gates" in greenbranch.yaml.`,
  );
}

export async function runPreflight({ repository, env }: Place, { preflight }: Settings): Promise<void> {
  for (const command of preflight) {
    const { exitCode, output } = await runOnHost(command, {
      cwd: repository.root,
      env,
      timeoutMs: PREFLIGHT_TIMEOUT_MS,
    });
    if (exitCode === 0) continue;
    const said = output.trim().slice(-MAX_PREFLIGHT_OUTPUT);
    throw new SetupError(
      `The preflight command \`${command}\` failed, so nothing was started.\n${said}`.trim(),
    );
  }
}
