import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { SetupError } from "../core/errors.ts";
import { externalAgentOf, programOfAgent } from "./external.ts";
import { PROVIDER_KEYS } from "./keys.ts";
import { PRESET_NAMES, presetNamed } from "./presets.ts";
import { type Config, MODEL, PROVIDERS, ROLES } from "./schema.ts";
import type { AgentSettings, ModelSettings } from "./settings.ts";
import { suggest } from "./suggest.ts";

type Role = (typeof ROLES)[number];
type Environment = Readonly<Record<string, string | undefined>>;
type Entries = ReadonlyMap<string, Entry>;
type Entry = Exclude<NonNullable<Config["agents"]>[string], string>;

/** Each role takes the first of its models whose provider has a key. */
const DEFAULTS: Readonly<Record<Role, readonly string[]>> = {
  architect: ["anthropic/claude-opus-5-5", "openai/gpt-6.2-sol", "google/gemini-3.8-flash"],
  executor: ["google/gemini-3.8-flash", "openai/gpt-6.2-sol", "anthropic/claude-opus-5-5"],
};

/** Every agent by name, `architect` and `executor` among them. An override is a model, a preset or an agent's name. */
export function resolveAgents(
  config: Config,
  env: Environment,
  overrides: { architect?: string; executor?: string } = {},
): { agents: Record<string, AgentSettings>; notes: string[] } {
  const entries: Entries = new Map(
    Object.entries(config.agents ?? {}).map(([name, entry]) => [
      name,
      typeof entry === "string" ? entryOf(entry) : entry,
    ]),
  );
  const agents: Record<string, AgentSettings> = {};
  for (const [name, entry] of entries) agents[name] = agentOf(entry, entries, `agents.${name}`);
  for (const role of ROLES) {
    const choice = overrides[role];
    if (choice !== undefined) agents[role] = agentOf(lookUp(choice, entries, `The ${role}`), entries, role);
  }

  const chosen = agents.architect ?? agents.executor;
  const open = ROLES.filter((role) => !agents[role]).map((role) => ({ role, ...cast(role, chosen, env) }));
  for (const { role, agent } of open) agents[role] = agent;

  const shared = isDeepStrictEqual(agents.architect, agents.executor);
  const notes = open.flatMap(({ role, agent, lacking }) =>
    lacking
      ? `${lacking} is not set, so ${modelName(agent)} ${shared ? "takes both roles" : `is the ${role}`}.`
      : [],
  );
  return { agents, notes: notes.slice(0, 1) };
}

/** The agent for a role that the user left open and, if it is not the usual one, the key that is lacking. */
function cast(
  role: Role,
  chosen: AgentSettings | undefined,
  env: Environment,
): { agent: AgentSettings; lacking?: string } {
  const [usual, ...others] = DEFAULTS[role].map((model) => ({ ...modelOf({ model }, role), fallback: [] }));
  if (usual && hasKey(usual, env)) return { agent: usual };
  // A provider that the user has named comes before one whose key merely happens to be set.
  const agent = chosen ?? others.find((other) => hasKey(other, env));
  if (!agent || !usual) throw noKey();
  return { agent, lacking: PROVIDER_KEYS[usual.provider][0] };
}

/** Such as `google/gemini-3.8-flash`, `acp/claude` or `command/my-agent`. */
export function modelName(agent: ModelSettings | AgentSettings): string {
  const { provider, model } = identityOf(agent);
  return `${provider}/${model}`;
}

export function describeCast(agents: Readonly<Record<string, AgentSettings>>): string {
  return Object.entries(agents)
    .map(([role, agent]) => `${role}: ${modelName(agent)}`)
    .join(", ");
}

/** What a call is recorded under. For a program, its protocol and name stand in for provider and model. */
export function identityOf(agent: ModelSettings | AgentSettings): { provider: string; model: string } {
  if (!("protocol" in agent)) return { provider: agent.provider, model: agent.model };
  return { provider: agent.protocol, model: agent.preset ?? posix.basename(programOfAgent(agent.command)) };
}

function hasKey({ provider }: ModelSettings, env: Environment): boolean {
  return PROVIDER_KEYS[provider].some((variable) => env[variable]?.trim());
}

function noKey(): SetupError {
  return new SetupError(
    "No model key is set. Set ANTHROPIC_API_KEY for the architect and GOOGLE_API_KEY for the executor; " +
      'either one, or OPENAI_API_KEY, is enough alone. For a local model or a coding CLI, set "agents" in greenbranch.yaml.',
  );
}

function agentOf(entry: Entry, entries: Entries, where: string): AgentSettings {
  const external = externalAgentOf(entry);
  if (external) return external;
  // A set visits what is added while it is walked, and each member once, so agents may name each other.
  const chain = new Set([entry]);
  for (const { fallback = [] } of chain) {
    for (const next of [fallback].flat()) {
      chain.add(typeof next === "string" ? lookUp(next, entries, `${where}.fallback`) : next);
    }
  }
  const fallback = [...chain].slice(1).map((next) => modelOf(next, `${where}.fallback`));
  return { ...modelOf(entry, where), fallback };
}

function entryOf(name: string): Entry {
  return presetNamed(name) ? { acp: name } : { model: name };
}

function lookUp(choice: string, entries: Entries, where: string): Entry {
  const entry =
    entries.get(choice) ?? (MODEL.test(choice) || presetNamed(choice) ? entryOf(choice) : undefined);
  if (entry) return entry;
  const [provider = "", name] = choice.split("/");
  const hint =
    name === undefined
      ? suggest(choice, [...entries.keys(), ...PRESET_NAMES, ...PROVIDERS.map((known) => `${known}/NAME`)])
      : suggest(provider, PROVIDERS);
  throw new SetupError(`${where} "${choice}" is neither an agent nor a provider/name. ${hint}`);
}

function modelOf(entry: Entry, where: string): ModelSettings {
  const { model: fullName, fallback: _, ...options } = entry;
  if (fullName === undefined)
    throw new SetupError(`${where} names a program, and a fallback must be a model.`);
  const [, prefix, model = ""] = MODEL.exec(fullName) ?? [];
  const provider = PROVIDERS.find((known) => known === prefix) ?? "openai-compatible";
  if (provider === "openai-compatible" && !options.baseUrl) {
    throw new SetupError(
      `${where} needs a baseUrl for ${fullName} in greenbranch.yaml, such as http://localhost:11434/v1.`,
    );
  }
  return { provider, model, ...options };
}
