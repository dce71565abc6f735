import { expect, it } from "vitest";
import { stringify } from "yaml";
import { openPlace } from "../../src/client/place.ts";
import { withoutSecrets } from "../../src/client/secrets.ts";
import { createRepo, writeFiles } from "../support/repo.ts";

it("hides a pasted key wherever the config names its variable", async () => {
  const agents = {
    architect: {
      model: "openai/a",
      apiKeyEnv: "FIRST",
      fallback: [{ model: "openai/b", apiKeyEnv: "SECOND" }],
    },
    executor: { command: "./agent", env: ["AGENT_TOKEN", "REGION"] },
  };
  const env = {
    FIRST: "first-0123456789",
    SECOND: "second-0123456789",
    AGENT_TOKEN: "third-0123456789",
    REGION: "north-by-north",
  };
  const repo = createRepo({ "greenbranch.yaml": stringify({ agents }) }, { env });
  const place = await openPlace({ cwd: repo.root, env: repo.env });
  expect(await withoutSecrets(place, Object.values(env))).toEqual([
    "[redacted]",
    "[redacted]",
    "[redacted]",
    env.REGION,
  ]);
});

it("hides a pasted registry token, agent's login and passed-on secret", async () => {
  const config = { agents: { executor: { command: "./agent", login: ["~/.agent"] } }, env: ["DATABASE_URL"] };
  const env = { DATABASE_URL: "postgres://shop:word-of-the-shop@db.example/shop" };
  const repo = createRepo({ "greenbranch.yaml": stringify(config) }, { env });
  writeFiles(repo.env.HOME, {
    ".npmrc": "//registry.example/:_authToken=word-of-the-registry",
    ".agent": '{"token": "word-of-the-agent-0123456789"}',
  });
  const place = await openPlace({ cwd: repo.root, env: repo.env });
  const pasted = ["word-of-the-shop", "word-of-the-registry", "word-of-the-agent-0123456789"];
  expect(await withoutSecrets(place, pasted)).toEqual(pasted.map(() => "[redacted]"));
});
