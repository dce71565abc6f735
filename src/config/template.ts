import { stringify } from "yaml";
import { modelName } from "./agents.ts";
import { DEFAULT_AGENT_TIMEOUT_MS, isExternal } from "./external.ts";
import { PRESETS } from "./presets.ts";
import { DEFAULT_TIMEOUT_MS, resolveLimits } from "./resolve.ts";
import type { AgentSettings, ExternalAgent, Gate, GateSettings, ModelSettings } from "./settings.ts";

/** The file that `init` writes. Loading it gives the same settings again. */
export function configTemplate(
  settings: GateSettings,
  { agents, plan }: { agents?: Readonly<Record<string, AgentSettings>>; plan?: string },
): string {
  const { directory, remote, install, fix, gates, coverage, redBase, sandbox } = settings;
  const sections = [
    "# Settings for greenbranch. Every key is optional: what you remove is detected or takes its default.\n",
    section("The file that holds the tasks.", "plan", plan, "PLAN.md"),
    section("Where runs start from. Default: the repository's default branch.", "base", undefined, "main"),
    section(
      "The sub-project whose gates run.",
      "directory",
      directory === "." ? undefined : directory,
      "apps/web",
    ),
    section(
      "The architect designs and reviews; the executor writes the code. Each is a model, whose key comes from the\n# environment, or a coding CLI: claude, codex, gemini or opencode.",
      "agents",
      agents && Object.fromEntries(Object.entries(agents).map(([name, agent]) => [name, agentEntry(agent)])),
      { architect: "anthropic/claude-opus-5-5", executor: "google/gemini-3.8-flash" },
    ),
    section("Installs the dependencies; false for none.", "install", install?.command ?? false),
    section(
      "A change passes when all of these succeed. For a slow one: { command: ..., timeout: 45m }",
      "gates",
      Object.fromEntries(gates.map((gate) => [gate.name, gateEntry(gate)])),
    ),
    section("Mends lint and format failures before a model is asked; false for none.", "fix", fix ?? false),
    section(
      "The report that the tests write, and the percent of changed lines that must run; false turns it off.",
      "coverage",
      coverage ? { report: coverage.packages ? undefined : coverage.report, min: coverage.min } : undefined,
      { report: "coverage/lcov.info", min: 80 },
    ),
    section("When gates fail before any change: block, fix or tolerate.", "redBase", redBase),
    section("Dollars for one run and for a whole pilot. Also: maxIterations.", "limits", resolveLimits({})),
    section("What gates and agents' commands may reach outside the worktree.", "sandbox", sandbox),
    section("Where workers on other machines exchange commits.", "remote", remote ?? undefined, "origin"),
  ];
  return sections.join("\n");
}

/** A key with no value is shown as a commented example. */
function section(comment: string, key: string, value: unknown, example?: unknown): string {
  const yaml = stringify({ [key]: value ?? example }, { lineWidth: 0, aliasDuplicateObjects: false });
  return `# ${comment}\n${value === undefined ? yaml.replaceAll(/^(?=.)/gm, "# ") : yaml}`;
}

function gateEntry({ command, timeoutMs }: Gate): unknown {
  if (timeoutMs === DEFAULT_TIMEOUT_MS) return command;
  return { command, timeout: duration(timeoutMs) };
}

function duration(ms: number): string {
  return ms % 60_000 === 0 ? `${ms / 60_000}m` : `${ms / 1000}s`;
}

function externalEntry({ protocol, command, preset, env, login, timeoutMs }: ExternalAgent): unknown {
  return {
    [protocol]: preset && PRESETS[preset].command === command ? preset : command,
    ...(env.length > 0 && { env }),
    ...(login.length > 0 && { login: login.map((path) => `~/${path}`) }),
    ...(timeoutMs !== DEFAULT_AGENT_TIMEOUT_MS && { timeout: duration(timeoutMs) }),
  };
}

function agentEntry(agent: AgentSettings): unknown {
  if (isExternal(agent)) return externalEntry(agent);
  const { fallback, ...model } = agent;
  return modelEntry(model, fallback.length > 0 ? { fallback: fallback.map((next) => modelEntry(next)) } : {});
}

function modelEntry(settings: ModelSettings, more: object = {}): unknown {
  const { provider: _, ...options } = settings;
  const entry = { ...options, model: modelName(settings), ...more };
  return Object.keys(entry).length === 1 ? entry.model : entry;
}
