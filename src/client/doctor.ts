import which from "which";
import { surveyMachine } from "../agents/external/pairing.ts";
import { checkAgents } from "../agents/readiness.ts";
import { describeCast, resolveAgents } from "../config/agents.ts";
import { SetupError } from "../core/errors.ts";
import { connectRedis } from "../engine/redis/connect.ts";
import { findRedisProgram } from "../engine/redis/server.ts";
import { Git } from "../workspace/git.ts";
import { gitVersion } from "../workspace/repository.ts";
import { probeSandbox } from "../workspace/sandbox-probe.ts";
import { homeOf, openPlace, type Place } from "./place.ts";
import { checkPrograms } from "./readiness.ts";
import { baseOf, gateSettingsAt } from "./settings.ts";
import { findPlan } from "./tasks.ts";

export interface Check {
  readonly name: string;
  readonly ok: boolean;
  /** What was found or, for a failure, the cause and the fix. */
  readonly detail: string;
}

interface Machine {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
}

export async function missingPrograms(env: NodeJS.ProcessEnv): Promise<("git" | "redis" | "bubblewrap")[]> {
  const lacks = (name: string) => !which.sync(name, { path: env.PATH, nothrow: true });
  return [
    ...(lacks("git") ? (["git"] as const) : []),
    ...((await findRedisProgram(env)) ? [] : (["redis"] as const)),
    ...(process.platform === "linux" && lacks("bwrap") ? (["bubblewrap"] as const) : []),
  ];
}

/** The programs and the sandbox. It needs no repository and no key. */
export async function examineSystem({ cwd, env }: Machine, { sandbox = true } = {}): Promise<Check[]> {
  const missing = await missingPrograms(env);
  const installed = (name: "git" | "redis") => {
    if (missing.includes(name))
      throw new SetupError("Not installed. `greenbranch doctor --fix` installs it.");
    return "installed";
  };
  return Promise.all([
    examine("git", () => installed("git") && gitVersion(new Git(cwd, env))),
    examine("redis", () =>
      env.GREENBRANCH_REDIS_URL ? "shared, through GREENBRANCH_REDIS_URL" : installed("redis"),
    ),
    examine("sandbox", async () => {
      if (!sandbox) return "turned off in the config";
      await probeSandbox(env);
      return "confines commands";
    }),
  ]);
}

export async function examineAll(machine: Machine): Promise<Check[]> {
  let place: Place | undefined;
  const config = await examine("config", async () => {
    place = await openPlace(machine);
    return Object.keys(place.config).length > 0 ? "valid" : "none, so everything is detected";
  });
  const system = await examineSystem(machine, { sandbox: place?.config.sandbox !== false });
  const hasRedis = system.some(({ name, ok }) => name === "redis" && ok);
  return [
    ...system,
    ...(hasRedis ? [await examine("storage", () => reachRedis(machine))] : []),
    config,
    ...(place ? await examineProject(place) : []),
  ];
}

async function reachRedis({ cwd, env }: Machine): Promise<string> {
  const link = await connectRedis({
    home: homeOf(env, cwd),
    url: env.GREENBRANCH_REDIS_URL || undefined,
    env,
  });
  await link.close();
  return link.label;
}

function examineProject(place: Place): Promise<Check[]> {
  return Promise.all([
    examine("gates", async () => {
      const base = await baseOf(place);
      const { settings, notes } = await gateSettingsAt(place, base.commit);
      checkPrograms(place.env, settings);
      return [`on ${base.name}: ${settings.gates.map(({ command }) => command).join(", ")}`, ...notes].join(
        "\n",
      );
    }),
    examine("keys", () => examineAgents(place)),
    examine("plan", async () => {
      const plan = await findPlan(place);
      if (!plan) return "none; a task can also be given as a sentence";
      return [`${plan.source}, ${plan.tasks.length} tasks`, ...(plan.warnings ?? [])].join("\n");
    }),
  ]);
}

function examineAgents({ config, env }: Place): string {
  const { found, pairing } = surveyMachine(env);
  try {
    const { agents, notes } = resolveAgents(config, env);
    checkAgents(agents, env);
    return [describeCast(agents), ...notes, ...found].join("\n");
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const proposal =
      pairing &&
      `This would work: agents: { architect: ${pairing.architect}, executor: ${pairing.executor} }`;
    throw new SetupError([error.message, ...found, proposal].filter(Boolean).join("\n"));
  }
}

async function examine(name: string, look: () => string | Promise<string>): Promise<Check> {
  try {
    return { name, ok: true, detail: await look() };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    return { name, ok: false, detail: error.message };
  }
}
