import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { Redis } from "ioredis";
import { expect, it } from "vitest";
import { scenario } from "../support/cli.ts";
import { sharedRedis } from "../support/faults.ts";

const folder = new URL("../fixtures/journal-v1/", import.meta.url);
const read = (name: string) => readFileSync(new URL(name, folder), "utf8");
const stored = JSON.parse(read("result.json"));

async function projectHolding(edit = (line: string) => line) {
  const { url, env } = await sharedRedis();
  const redis = new Redis(url);
  for (const name of readdirSync(folder).filter((file) => file.endsWith(".jsonl"))) {
    const lines = read(name).trim().split("\n");
    await redis.rpush(`greenbranch:shop:journal:${basename(name, ".jsonl")}`, ...lines.map(edit));
  }
  redis.disconnect();
  return scenario({ config: { project: "shop" }, env });
}

it("opens a run that was stored in format 1, whole", async () => {
  const { cli } = await projectHolding();
  const [status, logs, exported] = await Promise.all([
    cli("status", stored.runId, "--json"),
    cli("logs", stored.runId),
    cli("export", stored.runId, "--json"),
  ]);
  expect(status.json).toMatchObject(stored);
  expect(logs.stdout).toMatch(/ADR: Build what the task asks[^]*write_file src\/double.js[^]*passed/);
  const events = read(`${stored.runId}.jsonl`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(exported.json.events.filter(({ journal }) => journal === stored.runId)).toMatchObject(events);
});

it("refuses a journal of a later format", async () => {
  const { cli } = await projectHolding((line) => line.replace('"format":1', '"format":2'));
  expect(await cli("status", stored.runId)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("stored in format 2. Upgrade greenbranch"),
  });
});
