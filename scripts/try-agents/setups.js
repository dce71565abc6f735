const KEY = "dummy-key-0123456789abcdef";

/** For each CLI: its variables, the files of its home, and more variables for the config to pass on. */
export const setups = {
  claude: (url) => ({
    env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: url },
    passed: { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  }),
  codex: (url) => ({
    env: { OPENAI_API_KEY: KEY },
    files: {
      ".codex/config.toml": [
        'model = "mock"',
        'model_provider = "mock"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        `model_providers.mock = { name = "mock", base_url = "${url}/v1", env_key = "OPENAI_API_KEY" }`,
      ].join("\n"),
    },
  }),
  gemini: (url) => ({
    env: { GOOGLE_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url, GEMINI_MODEL: "gemini-3.8-flash" },
    files: {
      ".gemini/settings.json": JSON.stringify({
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
      }),
    },
  }),
  opencode: (url) => ({
    passed: { MOCK_API_KEY: KEY, OPENCODE_DISABLE_MODELS_FETCH: "1" },
    files: {
      ".config/opencode/opencode.json": JSON.stringify({
        model: "mock/mock",
        share: "disabled",
        provider: {
          mock: {
            npm: "@ai-sdk/openai-compatible",
            options: { baseURL: `${url}/v1`, apiKey: "{env:MOCK_API_KEY}" },
            models: { mock: { cost: { input: 5, output: 25 }, limit: { context: 200_000, output: 8000 } } },
          },
        },
      }),
    },
  }),
};
