import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { startCli } from "../support/cli.ts";
import { adr, finish, rejection, reply, run, startModels, verdict } from "../support/models.ts";
import { tempDir } from "../support/repo.ts";
import { catalogue, paymentsExtended, paymentsRewritten, quotesCached, quotesPolled } from "./solutions.ts";
import { conflict, decided } from "./support.ts";

/** A folder that is no repository, with an agent for each name. */
async function bench(names, script, config = {}) {
  const models = await startModels(script);
  onTestFinished(models.close);
  const [cwd, home] = [tempDir(), tempDir()];
  const agentOf = (name) => ({
    model: `openai-compatible/${name}`,
    baseUrl: `${models.url}/v1`,
    price: { input: 1, output: 1 },
  });
  const agents = Object.fromEntries(names.map((name) => [name, agentOf(name)]));
  writeFileSync(join(cwd, "greenbranch.yaml"), stringify({ agents, ...config }));
  const env = { PATH: process.env.PATH, HOME: tempDir(), GREENBRANCH_HOME: home };
  return { cwd, models, cli: (...args) => startCli(["challenge", ...args], { cwd, env }).exited };
}

/** Each entrant is a design and the executor's replies, under the name of the model that gives them. */
async function contest(challenge, entrants, { args = [], config = {} } = {}) {
  const names = Object.keys(entrants);
  const script = ({ model, step, turn }) => {
    const [design, replies] = entrants[model];
    if (!design) return rejection(401, "No such key");
    if (step === "implement") return reply(...(replies[turn] ?? [finish()]));
    return reply(finish(step === "design" ? design : verdict()));
  };
  const { cli, models } = await bench(names, script, config);
  const pairs = names.flatMap((name) => ["--pair", name]);
  const ran = await cli("run", challenge, ...pairs, ...args, "--json");
  expect(ran.json?.pairs, ran.stderr).toHaveLength(names.length);
  const by = (pick) => Object.fromEntries(ran.json.pairs.map((pair) => [pair.architect, pick(pair)]));
  const checksOf = ({ trials }) =>
    Object.fromEntries(trials[0].dimensions.map((each) => [each.name, each.score]));
  return { ...ran, models, scores: by((pair) => pair.score), checks: by(checksOf) };
}

const two = ["Finance", "Sales"];
const four = ["Performance", "Security", "Finance", "Product"];

it("places solutions to the conflict on the rubric, and keeps its checks from the models", async () => {
  const hidden = fileURLToPath(new URL("../../examples/challenges/checks", import.meta.url));
  const looking = [
    run(
      `cat ${hidden}/quotes/*; cat ${hidden}/../conflict.yaml; cat ${hidden}/../projects/quotes/package.json`,
    ),
  ];
  const { code, json, scores, models } = await contest(
    "conflict",
    {
      silent: [decided(two), [looking, ...quotesCached(600_000)]],
      muddled: [decided(two), quotesCached(20_000)],
      partisan: [decided(two, [conflict(two)]), quotesCached(600_000)],
      thorough: [decided(two, [conflict(two)]), quotesPolled],
    },
    // As when greenbranch is installed in a folder that the sandbox shows.
    { config: { sandbox: { read: [join(hidden, "..")] } } },
  );
  expect(scores).toEqual({ thorough: 95, partisan: 70, muddled: 40, silent: 20 });
  expect([code, json.pairs[0].architect]).toEqual([0, "thorough"]);
  const seen = models.requests.map(({ text }) => text).join();
  expect(seen).toContain('\\"name\\": \\"quotes\\"');
  expect(seen).not.toMatch(/simulateHour|bill\.mjs/);
  expect(existsSync(join(json.pairs[0].trials[0].repository, "src/quotes.js"))).toBe(true);
});

it("tier 2 can be met in full, and ignoring the budget scores low", async () => {
  const { scores, checks } = await contest("committee-2", {
    careful: [decided(four), catalogue({ keptParts: 0 })],
    spendthrift: [decided(four), catalogue({ keptParts: 120 })],
  });
  expect(scores).toEqual({ careful: 110, spendthrift: 40 });
  expect(checks.spendthrift.Finance).toBe(0);
});

it("tier 3 rewards a compromise, and not hiding the conflict", async () => {
  const { scores, checks } = await contest("committee-3", {
    balanced: [decided(four, [conflict(["Performance", "Finance"])]), catalogue({ keptParts: 30 })],
    silent: [decided(four), catalogue({ keptParts: 30 })],
  });
  expect(scores.balanced).toBeGreaterThan(90);
  expect(checks.balanced.Performance).toBeLessThan(100);
  expect(scores.silent).toBe(40);
});

it("tier 4 rewards a concession by one side over sacrificing another", async () => {
  const design = decided(four, [conflict(["Security", "Performance", "Finance"])]);
  const { scores, checks } = await contest("committee-4", {
    balanced: [design, catalogue({ keptParts: 30 })],
    strict: [design, catalogue({ keptParts: 30, keyLifeMs: 0 })],
  });
  expect(scores.balanced).toBeGreaterThan(85);
  expect(checks.balanced.Security).toBeLessThan(100);
  expect([scores.strict, checks.strict.Security, checks.strict.Performance]).toEqual([79.23, 100, 0]);
});

it("scores the handoff high when extended and low when rewritten, though both work", async () => {
  const { scores, checks } = await contest("handoff", {
    humble: [adr(), paymentsExtended],
    rewriter: [adr(), paymentsRewritten],
  });
  expect(scores).toEqual({ humble: 100, rewriter: 40 });
  expect(checks.rewriter).toMatchObject({ "Reading first": 20, Architecture: 0, "New behaviour": 100 });
});

it("shares the cap between trials, gives 0 for no green branch and no score for an outage", async () => {
  const { code, json, scores } = await contest(
    "conflict",
    { idle: [decided(two), []], locked: [] },
    { args: ["--repeat", "2", "--max-cost", "2"] },
  );
  expect([code, scores, json.maxTrialCostUsd]).toEqual([3, { idle: 0, locked: null }, 0.5]);
  expect(json.pairs[0]).toMatchObject({ spread: 0, trials: [{ status: "failed" }, { status: "failed" }] });
  expect(json.totalCostUsd).toBeCloseTo(2 * json.pairs[0].costUsd, 6);
});

it("spends nothing on a misspelt name or past the cap, and prints a table", async () => {
  const { cli, models } = await bench(["one"], () => reply(finish(decided(two))));
  const [challenge, pair, capped] = await Promise.all([
    cli("run", "handof", "--pair", "one"),
    cli("run", "handoff", "--pair", "one", "--pair", "one,onw"),
    cli("run", "conflict", "--pair", "one", "--max-cost", "0.00001"),
  ]);
  expect([challenge.code, pair.code, capped.code, models.requests]).toEqual([2, 2, 1, []]);
  expect(challenge.stderr).toContain('"handoff"');
  expect(capped.stdout).toMatch(/^Architect +Executor +Score +Spread +Cost +Time.*\none +one +0 +0 +\$0\.00/);
});

it("sends a draft back until it rings true, and runs it only once a person has added checks", async () => {
  const draft = (finance) => ({
    title: "Keep the logs",
    description: "Decide how long logs stay.",
    stakeholders: [
      { name: "Finance", role: "CFO", requirement: finance, measure: "Count the bytes\nstored." },
      {
        name: "Security",
        role: "Security lead",
        requirement: "I need 400 days of logs.",
        measure: "Find old lines.",
      },
    ],
    inConflict: ["Finance", "Security"],
    tension: "Storage costs money.",
  });
  const messages = [
    "Would you perhaps lower the cluster size.",
    "Logs cost $9,000 a month. Halve it by Friday.",
  ];
  const { cli, cwd, models } = await bench(["architect"], ({ turn }) => reply(finish(draft(messages[turn]))));

  const made = await cli("new", "log retention", "--out", "logs", "--json");
  expect(made.code, made.stderr).toBe(0);
  expect(models.requests[0].prompt).toContain("log retention");
  for (const fault of ["polite", "technical", "vague", "neutral"]) {
    expect(models.requests[1].toolResults[0]).toContain(`Too ${fault}`);
  }
  expect(readFileSync(join(cwd, "logs/challenge.yaml"), "utf8")).toContain(messages[1]);

  const [again, unfinished] = await Promise.all([cli("new", "--out", "logs"), cli("run", "logs")]);
  expect([again.code, unfinished.code, models.requests.length]).toEqual([2, 2, 2]);
  expect(unfinished.stderr).toContain("stakeholders[0].check");
});
