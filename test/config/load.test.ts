import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { format } from "oxfmt";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { resolveAgents } from "../../src/config/agents.ts";
import { loadConfig } from "../../src/config/load.ts";
import { configSchema } from "../../src/config/schema.ts";
import { configTemplate } from "../../src/config/template.ts";
import { SetupError } from "../../src/core/errors.ts";
import { type Files, tempDir, writeFiles } from "../support/repo.ts";
import { detect } from "./support.ts";

function loadFiles(files: Files) {
  const root = tempDir();
  writeFiles(root, files);
  return loadConfig(root);
}

const load = (text: Files[string]) => loadFiles({ "greenbranch.yaml": text });

async function refusal(loading: Promise<unknown>) {
  const error = await loading.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(SetupError);
  return error.message;
}

describe("loadConfig", () => {
  const text = "directory: apps/web\ngates:\n  test: npm test\n";
  const config = { directory: "apps/web", gates: { test: "npm test" } };

  it("takes a missing, empty or commented-out file as no settings", async () => {
    expect(await loadFiles({})).toEqual({});
    for (const empty of ["", "# nothing\n", "---\n", "gates:\n  # test: npm test\n"]) {
      expect(await load(empty)).toEqual({});
    }
  });

  it.each([
    ["a BOM", `\uFEFF${text}`],
    ["CRLF", text.replaceAll("\n", "\r\n")],
    ["no-break spaces", text.replaceAll(" ", "\u00A0")],
    ["a Windows path", text.replace("apps/web", ".\\apps\\web\\")],
    ["JSON", JSON.stringify(config)],
  ])("reads a file with %s like a clean one", async (_, saved) => {
    expect(await load(saved)).toEqual(config);
  });

  it("reads greenbranch.yml, but not beside greenbranch.yaml", async () => {
    expect(await loadFiles({ "greenbranch.yml": text })).toEqual(config);
    expect(await refusal(loadFiles({ "greenbranch.yml": text, "greenbranch.yaml": text }))).toMatch(
      "Keep one",
    );
  });

  it.each([
    ["base: main\ngate: {}", ':2: Unknown key "gate". Did you mean "gates"?'],
    ["limits:\n  max_cost: 3", ':2: Unknown key "limits.max_cost". Did you mean "maxCostUsd"?'],
    [
      "agents:\n  a:\n    model: openai/x\n    baseURL: http://h",
      ':4: Unknown key "agents.a.baseURL". Did you mean "baseUrl"?',
    ],
    ["agents:\n  executer: openai/x", ':2: agents.executer is no role. Did you mean "executor"?'],
    ["colour: red", "The choices are plan, base"],
    ["base: a\nbase: b", ":2: This key appears twice"],
    ["gates:\n\ttest: npm test", ":2: YAML does not allow tabs"],
    ["gates:\n  test: echo a: b", "put quotes around"],
    ["gates:\n  test: ! grep -r TODO src", "Put quotes around"],
    ["gates:\n  test: “npm test”", ":2: This value is in curly quotes"],
    ["gates:\n  test:", ":2: gates.test must be text"],
    ["gates: [npm test]", "gates must be a set of keys and values"],
    ["gates:\n  coverage: npm run cov", "gates.coverage is the name of a built-in check"],
    ["gates:\n  test: { command: x, timeout: 600 }", "must have a unit"],
    ["agents:\n  architect: claude-opus", "must be provider/name"],
    ["directory: a/../../b", "directory must stay inside the repository"],
    ["remote: https://me:pass/word@example.com/shop", "a URL without credentials"],
    ["directory: /srv/app", "must be a relative path"],
    ["directory: a\ncoverage:\n  report: ../../lcov.info", ":3: coverage.report must stay inside"],
    ["coverage: { min: 120 }", "coverage.min must be at most 100"],
    ["limits: { maxCostUsd: $5 }", "limits.maxCostUsd must be a number"],
    ["redBase: ignore", "redBase must be block or fix or tolerate"],
    ["sandbox: no", "true or false"],
    ["just words", "The file must be a set of keys and values"],
    ["base: a\n---\nbase: b", "A second document"],
    [Buffer.from("\uFEFFbase: main", "utf16le"), "Save it as UTF-8"],
    ["#".repeat(200_000), "over the limit"],
  ])("names the fault in bad file %#", async (bad, message) => {
    expect(await refusal(load(bad))).toContain(message);
  });

  it.each([
    "baseUrl: 'https://me:hunter2@example.com/v1'",
    "baseUrl: 'https://example.com/v1?key=hunter2'",
    "apiKeyEnv: sk-ant-hunter2",
    "apiKey: hunter2",
  ])("refuses %s without repeating the secret", async (option) => {
    expect(await refusal(load(`agents:\n  executor: { model: openai/x, ${option} }`))).not.toContain(
      "hunter2",
    );
  });

  it("gives settings or a SetupError for any text", async () => {
    const piece = fc.constantFrom(
      "gates",
      "agents",
      "a",
      "__proto__",
      ": ",
      "\n",
      "  ",
      "- ",
      "[",
      "}",
      "*x",
      "&x ",
      "<<",
      "1",
      "~",
    );
    const root = tempDir();
    await fc.assert(
      fc.property(fc.array(piece, { maxLength: 14 }), async (pieces) => {
        writeFiles(root, { "greenbranch.yaml": pieces.join("") });
        const result = await loadConfig(root).catch((error) => error);
        expect(result instanceof Error && !(result instanceof SetupError)).toBe(false);
      }),
      { seed: 1, numRuns: 400 },
    );
  });
});

describe("configTemplate", () => {
  const files = {
    "web/package.json": { scripts: { lint: "eslint .", test: "jest" } },
    "web/package-lock.json": "",
    "all/package.json": { workspaces: ["a"] },
    "all/a/package.json": { scripts: { test: "jest" } },
  };

  it.each([
    { directory: "web" },
    { directory: "all" },
    {
      gates: { unit: { command: "echo 'a: b' # c\n! false", timeout: "90s" } },
      sandbox: false,
      remote: "origin",
    },
  ])("loads back as the same settings", async (config) => {
    const { settings } = await detect(files, config);
    const local = {
      model: "openai-compatible/q",
      baseUrl: "http://localhost:1/v1",
      price: { input: 0, output: 0 },
    };
    const { agents } = resolveAgents(
      { agents: { local, executor: { model: "google/g", fallback: "local" } } },
      {},
    );

    const loaded = await load(configTemplate(settings, { agents, plan: "TODO.md" }));

    expect((await detect(files, loaded)).settings).toEqual(settings);
    expect(resolveAgents(loaded, {}).agents).toEqual(agents);
    expect(loaded.plan).toBe("TODO.md");
  });
});

describe("the documentation", () => {
  const page = readFileSync("docs/configuration.md", "utf8");

  it("has a current JSON Schema (run with --update to rewrite it)", async () => {
    const schema = z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
    const { code } = await format("schema.json", JSON.stringify(schema, null, 2), { printWidth: 110 });
    await expect(code).toMatchFileSnapshot("../../docs/greenbranch.schema.json");
  });

  it("names every key, and its examples load", async () => {
    for (const key of Object.keys(configSchema.shape)) expect(page).toContain(`\`${key}`);
    const examples = [...page.matchAll(/```yaml\n(.*?)```/gs)];
    expect(examples).not.toEqual([]);
    for (const [, example] of examples) expect(await load(example)).not.toEqual({});
  });
});
