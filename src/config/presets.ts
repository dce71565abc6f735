export const PRESET_NAMES = ["claude", "codex", "gemini", "opencode"] as const;
export type PresetName = (typeof PRESET_NAMES)[number];

/** What a well-known coding CLI needs in order to run unattended. Paths start at the home folder. */
export interface Preset {
  readonly command: string;
  /** The npm package that installs the command. */
  readonly package: string;
  /** The variables that may hold its own provider's key. */
  readonly keys: readonly string[];
  /** The ACP authentication method that makes it use that key, if it must be told. */
  readonly keyMethod?: string;
  /** Its other variables, which hold no secret. */
  readonly variables: readonly string[];
  /** The files that it keeps its login in. */
  readonly login: readonly string[];
  /** The files that choose its model and provider. */
  readonly settings: readonly string[];
  /** Set for every run: nobody is there to log in, and it cannot install an update. */
  readonly fixed: Readonly<Record<string, string>>;
}

export const PRESETS: Readonly<Record<PresetName, Preset>> = {
  claude: {
    command: "claude-agent-acp",
    package: "@agentclientprotocol/claude-agent-acp",
    keys: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"],
    variables: ["ANTHROPIC_BASE_URL", "ANTHROPIC_MODEL"],
    login: [".claude/.credentials.json"],
    settings: [".claude/settings.json"],
    fixed: { DISABLE_AUTOUPDATER: "1" },
  },
  codex: {
    command: "codex-acp",
    package: "@agentclientprotocol/codex-acp",
    keys: ["OPENAI_API_KEY", "CODEX_API_KEY"],
    keyMethod: "api-key",
    variables: ["OPENAI_BASE_URL"],
    login: [".codex/auth.json"],
    settings: [".codex/config.toml"],
    // Its own sandbox cannot start inside ours.
    fixed: { INITIAL_AGENT_MODE: "agent-full-access", NO_BROWSER: "1" },
  },
  gemini: {
    command: "gemini --acp",
    package: "@google/gemini-cli",
    keys: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    keyMethod: "gemini-api-key",
    variables: ["GOOGLE_GEMINI_BASE_URL", "GEMINI_MODEL", "GOOGLE_CLOUD_PROJECT"],
    login: [".gemini/oauth_creds.json"],
    settings: [".gemini/settings.json"],
    fixed: { NO_BROWSER: "1" },
  },
  opencode: {
    command: "opencode acp",
    package: "opencode-ai",
    // It has no provider of its own, so the config names the key that it may have.
    keys: [],
    variables: [],
    login: [".local/share/opencode/auth.json"],
    settings: [".config/opencode/opencode.json", ".config/opencode/opencode.jsonc"],
    fixed: { OPENCODE_DISABLE_AUTOUPDATE: "1" },
  },
};

export function presetNamed(name: string): PresetName | undefined {
  return PRESET_NAMES.find((known) => known === name);
}
