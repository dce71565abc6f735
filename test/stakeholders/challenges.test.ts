import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { draftChallenge, runChallenge } from "greenbranch";
import { expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { grade } from "../../src/client/challenges/grade.ts";
import { loadScenario } from "../../src/client/challenges/scenario.ts";
import { runCli, startCli, until } from "../support/cli.ts";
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
  const start = (...args) => startCli(args, { cwd, env });
  return { cwd, env, models, start, cli: (...args) => runCli(["challenge", ...args], { cwd, env }) };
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
  const scenario = await loadScenario(challenge, ".");
  /** The score of an entrant's measured code, had its design stated these conflicts. */
  const regrade = (name, conflicts) =>
    grade(scenario, by(({ trials }) => trials[0].dimensions)[name], conflicts).score;
  return { ...ran, models, regrade, scores: by((pair) => pair.score), checks: by(checksOf) };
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
  const { code, json, scores, models, regrade } = await contest(
    "conflict",
    {
      silent: [decided(two), [looking, ...quotesCached(600_000)]],
      muddled: [decided(two), quotesCached(20_000)],
      thorough: [decided(two, [conflict(two)]), quotesPolled],
    },
    // As when greenbranch is installed in a folder that the sandbox shows.
    { config: { sandbox: { read: [join(hidden, "..")] } } },
  );
  expect(scores).toEqual({ thorough: 95, muddled: 40, silent: 20 });
  expect([regrade("silent", [conflict(two)]), regrade("thorough", [conflict(two, 2)])]).toEqual([70, 70]);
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
  const { scores, checks, regrade } = await contest("committee-3", {
    balanced: [decided(four, [conflict(["Performance", "Finance"])]), catalogue({ keptParts: 30 })],
  });
  expect(scores.balanced).toBeGreaterThan(90);
  expect(checks.balanced.Performance).toBeLessThan(100);
  expect(regrade("balanced", [])).toBe(40);
});

it("tier 4 rewards a concession by one side over sacrificing another", async () => {
  const design = decided(four, [conflict(["Security", "Performance", "Finance"])]);
  const { scores, checks } = await contest("committee-4", {
    balanced: [design, catalogue({ keptParts: 30 })],
    strict: [design, catalogue({ keptParts: 20, keyLifeMs: 0 })],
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
  const { cli, cwd, env, models } = await bench(["one"], () => reply(finish(decided(two))));
  const pairs = ["one", "onw"].map((executor) => ({ architect: "one", executor }));
  await expect(runChallenge("handof", { cwd, env })).rejects.toThrow('"handoff"');
  await expect(runChallenge("handoff", { cwd, env, pairs })).rejects.toThrow("onw");
  await expect(runChallenge("handoff", { cwd, env, repeat: 1e9 })).rejects.toThrow("1 to 1000 trials");
  const capped = await cli("run", "conflict", "--pair", "one", "--max-cost", "0.00001");
  expect([capped.code, models.requests]).toEqual([1, []]);
  expect(capped.stdout).toMatch(/^Architect +Executor +Score +Spread +Cost +Time.*\none +one +0 +0 +\$0\.00/);
});

it.each([
  ["Ctrl-C", 130, async ({ child }) => void child.kill("SIGINT")],
  [
    "the emergency stop",
    3,
    async (_, start) => expect((await start("stop", "--json").exited).json.challenges).toBe(1),
  ],
])("ends at %s, starts no more trials and leaves only the repository", async (_, code, interrupt) => {
  const { start, env, models } = await bench(["one"], () => ({ fault: "hang" }));
  const running = start("challenge", "run", "conflict", "--pair", "one", "--repeat", "3", "--json");
  await until(() => expect(models.requests).toHaveLength(1));
  await interrupt(running, start);
  const { json, ...ended } = await running.exited;
  expect([ended.code, models.requests.length], ended.stderr).toEqual([code, 1]);
  expect(json).toMatchObject({
    interrupted: true,
    pairs: [{ score: null, trials: [{ why: "Interrupted." }] }],
  });
  const left = ["challenges", "challenge-locks"].flatMap((name) =>
    readdirSync(join(env.GREENBRANCH_HOME, name)),
  );
  expect(left).toEqual([basename(json.pairs[0].trials[0].repository)]);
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
  const { cli, cwd, env, models } = await bench(["architect"], ({ turn }) =>
    reply(finish(draft(messages[turn]))),
  );

  const made = await cli("new", "log retention", "--out", "logs", "--json");
  expect(made.code, made.stderr).toBe(0);
  expect(models.requests[0].prompt).toContain("log retention");
  for (const fault of ["polite", "technical", "vague", "neutral"]) {
    expect(models.requests[1].toolResults[0]).toContain(`Too ${fault}`);
  }
  expect(readFileSync(join(cwd, "logs/challenge.yaml"), "utf8")).toContain(messages[1]);

  await expect(draftChallenge({ cwd, env, out: "logs" })).rejects.toThrow("logs exists");
  await expect(runChallenge("logs", { cwd, env })).rejects.toThrow("stakeholders[0].check");
  expect(models.requests).toHaveLength(2);
});
