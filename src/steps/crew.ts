import { resolveAgents, resolveLimits } from "../config/resolve.ts";
import type { Config } from "../config/schema.ts";
import type { AgentSettings, Settings } from "../config/settings.ts";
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
  const sandbox = config.sandbox === true ? {} : config.sandbox;
  return {
    agents: Object.fromEntries(agents),
    limits: resolveLimits(config),
    directory: ".",
    remote: config.remote ?? null,
    install: null,
    sandbox: sandbox !== false && { network: false, read: [], env: [], ...sandbox },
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

/** The `input` of a workflow that one command starts, told from any other input by one of its fields. */
export function inputOf<Input>(field: keyof Input & string, command: string) {
  return {
    parse(value: unknown): Input {
      if (typeof value === "object" && value && field in value && "settings" in value) return value as Input;
      throw new SetupError(`Start this workflow with \`greenbranch ${command}\`.`);
    },
  };
}
