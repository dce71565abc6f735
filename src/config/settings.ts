import type { CommitteeSettings } from "./committee.ts";
import type { PresetName } from "./presets.ts";
import type { ReviewsSettings } from "./reviews.ts";

/** The config with every default and detection applied. A run journals it, so it never holds a secret. */
export interface Settings extends GateSettings {
  readonly agents: Readonly<Record<string, AgentSettings>>;
  readonly preflight: readonly string[];
  readonly limits: Limits;
  readonly reviews?: ReviewsSettings;
  readonly committee?: CommitteeSettings;
}

/** The part of the settings that judges a commit. It needs no model. */
export interface GateSettings extends WorkspaceSettings {
  readonly gates: readonly Gate[];
  /** The project's own fixer for trivial failures. */
  readonly fix: string | null;
  readonly coverage: CoverageSettings | null;
  readonly redBase: "block" | "fix" | "tolerate";
}

export interface WorkspaceSettings {
  /** The sub-project whose commands run, relative to the repository: `.` or a path such as `apps/web`. */
  readonly directory: string;
  readonly remote: string | null;
  readonly install: InstallSettings | null;
  readonly sandbox: SandboxSettings | false;
  /** More variables that commands may see, with or without the sandbox. */
  readonly env?: readonly string[];
}

export interface InstallSettings {
  readonly command: string;
  /** Known even when the command is the user's own, if the project's files show it. */
  readonly manager: "npm" | "pnpm" | "yarn" | "yarn-berry" | "bun" | "cargo" | "go" | "uv" | "pip" | null;
  /** Where the command runs, relative to the repository. In a workspace this is above `directory`. */
  readonly directory: string;
}

export interface SandboxSettings {
  readonly network: boolean;
  readonly read: readonly string[];
  readonly hide?: readonly string[];
  readonly env: readonly string[];
}

export interface Gate {
  readonly name: string;
  readonly command: string;
  readonly timeoutMs: number;
}

export interface CoverageSettings {
  /** Relative to `directory`, or to each of `packages`. */
  readonly report: string;
  /** The packages of a workspace that each write a report, relative to `directory`. No other file is measured. */
  readonly packages?: readonly string[];
  /** Percent of changed executable lines. */
  readonly min: number;
  /** A variant of one gate that also writes the report. It stands in only if it works on the base. */
  readonly variant?: { readonly gate: string; readonly command: string };
}

export interface Limits {
  readonly maxCostUsd: number;
  readonly maxPilotCostUsd: number;
  readonly maxIterations?: number;
}

export type Provider = "anthropic" | "google" | "openai" | "openai-compatible";

/** Dollars per million tokens. */
export interface Price {
  readonly input: number;
  readonly output: number;
  readonly cachedInput?: number;
  readonly cacheWrite?: number;
}

export interface ModelSettings {
  readonly provider: Provider;
  readonly model: string;
  readonly baseUrl?: string;
  /** The variable that holds the key, where it is not the provider's usual one. */
  readonly apiKeyEnv?: string;
  /** The user's own figure. Without one the bundled price list decides. */
  readonly price?: Price;
  readonly maxOutputTokens?: number;
}

/** A model that greenbranch's own loop drives through its provider's API. */
export interface ModelAgent extends ModelSettings {
  readonly fallback: readonly ModelSettings[];
}

/** A program with a loop and tools of its own. */
export interface ExternalAgent {
  readonly protocol: "acp" | "command";
  readonly command: string;
  readonly preset?: PresetName;
  /** The variables that it is given, beyond its preset's. */
  readonly env: readonly string[];
  /** The files that it gets a copy of, beyond its preset's, relative to the home folder. */
  readonly login: readonly string[];
  /** For all of its work in one step. */
  readonly timeoutMs: number;
}

export type AgentSettings = ModelAgent | ExternalAgent;
