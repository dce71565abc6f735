import { resolveAgents } from "../config/agents.ts";
import { resolveReach } from "../config/reach.ts";
import { resolveLimits } from "../config/resolve.ts";
import type { Config } from "../config/schema.ts";
import type { AgentSettings, Settings } from "../config/settings.ts";
import { nearest } from "../config/suggest.ts";
import { SetupError } from "../core/errors.ts";

/**
 * Settings for work that no gate judges. Only the agents that the config names are among them: nobody is cast
 * by default, so that no key is needed and any other name is a person.
 */
export function crewSettings(config: Config, env: NodeJS.ProcessEnv): Settings {
  const agents = Object.keys(config.agents ?? {}).flatMap((name) => {
    const { architect: agent } = resolveAgents(config, env, { architect: name, executor: name }).agents;
    return agent ? [[name, agent] as const] : [];
  });
  return {
    agents: Object.fromEntries(agents),
    limits: resolveLimits(config),
    directory: ".",
    remote: config.remote ?? null,
    install: null,
    ...resolveReach(config),
    gates: [],
    fix: null,
    coverage: null,
    redBase: "block",
    preflight: [],
  };
}

/** Undefined for a person. */
export function agentNamed({ agents }: Settings, name: string): AgentSettings | undefined {
  return Object.hasOwn(agents, name) ? agents[name] : undefined;
}

/** A warning for each name that is taken for a person's but is close to an agent's. */
export function misspellings({ agents }: Pick<Settings, "agents">, names: readonly string[]): string[] {
  return [...new Set(names)].flatMap((name) => {
    const meant = nearest(name, Object.keys(agents));
    if (meant === undefined || Object.hasOwn(agents, name)) return [];
    return `"${name}" is not under "agents", so it is taken for a person. Did you mean "${meant}"?`;
  });
}

/** The `input` of a workflow that one command starts, told from any other input by one of its fields. */
export function inputOf<Input>(field: keyof Input & string, command: string) {
  return {
    parse(value: unknown): Input {
      if (typeof value === "object" && value && field in value && "settings" in value) return value as Input;
      throw new SetupError(`Start this workflow with \`greenbranch ${command}\`.`);
    },
  };
}
