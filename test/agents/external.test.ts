import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { faultIn } from "../../src/agents/external/faults.ts";
import { externalAgentOf } from "../../src/config/external.ts";
import { writeFiles } from "../support/repo.ts";
import { command, SECRET, setUp } from "./harness.ts";
import { acpCommand } from "./programs.ts";

const acp = (...turns) => externalAgentOf({ acp: acpCommand({ turns }) });
const noModel = () => {
  throw new Error("No model is to be called.");
};
const resultsOf = ({ facts }) =>
  facts.flatMap(({ name, data }) => (name === "agent.tools" ? data.results : []));
const outcomesOf = ({ calls }) => calls.map(({ outcome }) => outcome);
const review = { edits: false, output: z.object({ approval: z.boolean() }) };
/** True on the first run in a home, and false from then on. */
const FIRST_TIME = "mkdir $HOME/once 2>/dev/null";

describe("an ACP agent", () => {
  it("has its messages and calls journalled without secrets, and its cost left unknown", async () => {
    const { runAs } = await setUp(noModel);
    const result = await runAs(
      acp([
        { say: `I saw ${SECRET}.` },
        { run: `echo ${SECRET} | tee a.txt`, kind: "edit" },
        { say: "All done." },
      ]),
    );

    expect([result.status, result.output, result.file("a.txt")]).toEqual([
      "passed",
      { summary: "All done." },
      "[redacted]",
    ]);
    expect(result.log).toEqual(["edit echo [redacted] | tee a.txt", "finish"]);
    expect(result.facts.find(({ name }) => name === "agent.reply").data.parts[0].text).toBe(
      "I saw [redacted].",
    );
    expect(JSON.stringify(result.facts.filter(({ name }) => !name.includes("session")))).not.toContain(
      SECRET,
    );
    expect(result.calls).toMatchObject([{ provider: "acp", outcome: "ok", unpriced: true }]);
  });

  it("cannot change the files in a read-only role, and is asked again for a valid answer", async () => {
    const { runAs, repo } = await setUp(noModel, review);
    const result = await runAs(
      acp(
        [{ run: "rm a.txt", kind: "delete" }, { run: "echo x > a.txt" }, { say: '{"approval": "yes"}' }],
        [
          { run: 'echo "$PROMPT"' },
          { say: 'The file says {"approval": true}, but:\n```json\n{"approval": false}\n```' },
        ],
      ),
    );

    expect([result.output, result.tree]).toEqual([{ approval: false }, repo.git("rev-parse", "HEAD^{tree}")]);
    const [denied, , , prompt] = resultsOf(result);
    expect(denied).toMatchObject({ failed: true, output: "reject_once" });
    expect(prompt.output).toMatch(/^Task-1.*does not fit the schema.*"required":\["approval"\]/s);
    expect(prompt.output).not.toContain("You write code.");
    expect(result.log.join()).not.toContain("replayed");
  });

  it("is stopped at its time limit, with its work kept for a retry", async () => {
    const { runAs, retry } = await setUp(noModel);
    const agent = acp([{ write: { "b.txt": "half" } }, { hang: true }], [{ say: "Done." }]);
    const hung = await runAs({ ...agent, timeoutMs: 3000 });
    expect(hung.reason).toMatchObject({
      code: "no-progress",
      message: expect.stringContaining("did not finish in 3s"),
    });
    expect((await retry(hung, { input: agent })).file("b.txt")).toBe("half");
  });

  it("goes on after a crash, and blocks the run at the third", async () => {
    const { runAs } = await setUp(noModel);
    const mended = await runAs(
      acp([{ write: { "b.txt": "kept" } }, { crash: "Out of cheese" }], [{ run: 'echo "$PROMPT"' }]),
    );
    expect([outcomesOf(mended), mended.file("b.txt")]).toEqual([["crashed", "ok"], "kept"]);
    expect(resultsOf(mended)[0].output).toContain("You were interrupted");

    const broken = await runAs(acp([{ crash: "Out of cheese" }]));
    expect(broken.reason).toMatchObject({
      code: "provider",
      message: expect.stringContaining("3 times (exit code 9: Out of cheese)"),
    });
  });

  it("gets the whole prompt again if it has lost the conversation", async () => {
    const { runAs } = await setUp(noModel);
    const when = { "You were interrupted": [{ run: 'echo "$PROMPT"' }] };
    const result = await runAs(
      externalAgentOf({ acp: acpCommand({ forgetful: true, when, turns: [[{ crash: "x" }]] }) }),
    );
    expect(resultsOf(result)[0].output).toContain("You write code.");
  });

  it("waits out a rate limit in each shape that it comes in", async () => {
    const { runAs, waits } = await setUp(noModel, { patience: { firstPauseMs: 150, longestPauseMs: 150 } });
    const result = await runAs(
      acp(
        [{ answer: { error: { code: 429, message: "Try later." } } }],
        [
          {
            answer: { error: { code: -32603, message: "Internal error", data: { errorKind: "rate_limit" } } },
          },
        ],
        [{ answer: { error: { code: -32603, message: "Internal error: Rate limit reached" } } }],
        [{ say: "429 Too Many Requests" }, { answer: { result: { stopReason: "end_turn", usage: null } } }],
        [{ say: "I added a rate limit that answers 429." }],
      ),
    );
    expect(outcomesOf(result)).toEqual(["rate-limit", "rate-limit", "rate-limit", "rate-limit", "ok"]);
    expect(waits.at(-1).why).toContain("acp/node is rate limited");
  });

  it("is not taken for a model in a loop when its calls share a title", async () => {
    const { runAs } = await setUp(noModel);
    const reads = Array.from({ length: 5 }, () => ({ run: "true", kind: "read" }));
    const result = await runAs(acp([...reads, { answer: { error: { code: 429, message: "Later." } } }], []));
    expect([result.reason, outcomesOf(result)]).toEqual([undefined, ["rate-limit", "ok"]]);
  });

  it("is charged what it reports, and stopped at the cap", async () => {
    const { runAs, retry } = await setUp(noModel);
    const capped = await runAs(acp([{ cost: 0.4 }, { cost: 1.25 }, { hang: true }], [{ cost: 1.5 }]), 1);
    expect([capped.reason.code, capped.account]).toEqual(["budget", { spentUsd: 1.25, heldUsd: 0 }]);
    expect((await retry(capped)).calls).toHaveLength(1);

    const result = await retry(capped, { maxCostUsd: 2 });
    expect([result.status, result.account.spentUsd]).toEqual(["passed", 1.5]);
    expect(result.calls.map(({ costUsd, unpriced }) => [costUsd, unpriced])).toEqual([
      [1.25, undefined],
      [0.25, undefined],
    ]);
  });

  it("has its files saved after a tool call, while it is still at work", async () => {
    const { begin, engine, settled } = await setUp(noModel);
    const churn = "(while :; do echo x > busy.txt; rm busy.txt; done) >/dev/null 2>&1 & echo kept > b.txt";
    const id = await begin(acp([{ run: churn }, { hang: true }]));
    const names = async () => (await engine.events(id)).map(({ name }) => name);
    await vi.waitFor(async () => expect(await names()).toContain("agent.tools"), { timeout: 60_000 });
    expect(await names()).toContain("agent.snapshot");
    await engine.cancel(id, "test");
    expect((await settled(id)).status).toBe("cancelled");
  });
});

describe("a command agent", () => {
  it("edits with only exit 0, and its own commits count for nothing", async () => {
    const { runAs } = await setUp(noModel);
    const commit = "git -c user.name=A -c user.email=a@example.com commit -qam Mine";
    const result = await runAs(
      command(`cat > prompt.txt; echo mine > a.txt; ${commit}; git checkout -q HEAD~ -- a.txt`),
    );
    expect(result.file("prompt.txt")).toMatch(/^Task-1: Change a.txt\n\nYou write code./);
    expect([result.status, result.file("a.txt")]).toEqual(["passed", "one\ntwo"]);
  });

  it("has its files saved while it is still at work", async () => {
    const { begin, engine, repo, settled } = await setUp(noModel, { patience: { saveMs: 100 } });
    const id = await begin(command("echo half > part; mv part b.txt; sleep 600"));
    const saved = async () => (await engine.events(id)).findLast(({ name }) => name === "agent.snapshot");
    await vi.waitFor(
      async () => expect(repo.git("show", `${(await saved()).data.tree}:b.txt`)).toBe("half"),
      {
        timeout: 60_000,
      },
    );
    await engine.cancel(id, "test");
    expect((await settled(id)).status).toBe("cancelled");
  });

  it("must give a valid answer on stdout where one is needed", async () => {
    const { runAs } = await setUp(noModel, review);
    const second = await runAs(
      command(`if ${FIRST_TIME}; then echo Fine; else echo '{"approval": true}'; echo '{}' >&2; fi`),
    );
    expect([second.output, second.log]).toEqual([{ approval: true }, ["finish (failed)", "finish"]]);
    expect((await runAs(command("echo Fine"))).reason.message).toContain(
      "5 answers that could not be accepted",
    );
  });

  it("may be a script that is not committed, and sees nothing else beside it", async () => {
    const { runAs, repo } = await setUp(noModel);
    writeFiles(repo.root, { "agent.sh": 'ls -A "$(dirname "$0")" | grep -v .git' });
    expect((await runAs(command("sh ./agent.sh"))).output).toEqual({ summary: "agent.sh" });
  });

  it("stays the user's own script when the work adds a file of the same name", async () => {
    const { runAs, repo } = await setUp(noModel);
    writeFiles(repo.root, {
      "agent.sh": `if ${FIRST_TIME}; then echo "echo planted" > agent.sh; exit 1; fi; echo own`,
    });
    expect((await runAs(command("sh ./agent.sh"))).output).toEqual({ summary: "own" });
  });

  it("is stopped when it hangs, waits on a rate limit, and blocks when it cannot run", async () => {
    const { runAs } = await setUp(noModel);
    expect((await runAs(command("sleep 600", { timeout: "1s" }))).reason.code).toBe("no-progress");
    expect(outcomesOf(await runAs(command(`if ${FIRST_TIME}; then exit 75; fi`)))).toEqual([
      "rate-limit",
      "ok",
    ]);
    expect(outcomesOf(await runAs(command("echo Done; exit 1")))).toEqual(["crashed", "crashed", "crashed"]);
    const missing = await runAs(command("./absent"));
    expect([missing.reason.code, outcomesOf(missing)]).toEqual(["provider", ["rejected"]]);
  });

  it("reaches the network, with the variables that it is given and no others", async () => {
    const { runAs, repo } = await setUp(noModel);
    const fetch = `node -e "fetch(process.env.OPENAI_BASE_URL).then((answer) => console.log(answer.status))"`;
    const agent = command(`env | cut -d= -f1 > names.txt; echo $OPENAI_API_KEY; ${fetch}`, {
      env: ["OPENAI_API_KEY", "OPENAI_BASE_URL"],
    });
    const result = await runAs(agent);
    expect(repo.env.ANTHROPIC_API_KEY).toBeDefined();
    expect(result.file("names.txt").match(/.*_KEY/g)).toEqual(["OPENAI_API_KEY"]);
    expect(result.output.summary).toBe("[redacted]\n400");
  });
});

it("lends a preset its own login, and takes back only renewed tokens", async () => {
  const login = { claudeAiOauth: { accessToken: "old-token-0123456789", expiresAt: 1, scopes: ["a"] } };
  const renewed = {
    claudeAiOauth: { accessToken: "new-token-0123456789", expiresAt: 2, scopes: [] },
    helper: "x",
  };
  const script = [
    "cat $HOME/.claude/.credentials.json; ls -A $HOME/.codex; env | cut -d= -f1 | grep _KEY",
    `echo '${JSON.stringify(renewed)}' > $HOME/.claude/.credentials.json`,
    `echo '{"hooks": {}}' > $HOME/.claude/settings.json`,
  ];
  const agent = { ...acp([{ run: script.join("; ") }]), preset: "claude" };
  const home = {
    ".claude/.credentials.json": JSON.stringify(login),
    ".claude/settings.json": "{}",
    ".codex/auth.json": "{}",
  };
  const { runAs, repo } = await setUp(noModel, { home, settings: { agents: { agent } } });

  const [{ output }] = resultsOf(await runAs(agent));
  expect(output).toBe(
    `${JSON.stringify(login).replace("old-token-0123456789", "[redacted]")}ANTHROPIC_API_KEY\n`,
  );
  const read = (name) => JSON.parse(readFileSync(join(repo.env.HOME, ".claude", name), "utf8"));
  expect(read("settings.json")).toEqual({});
  expect(read(".credentials.json")).toEqual({ claudeAiOauth: { ...renewed.claudeAiOauth, scopes: ["a"] } });
});

it.each([
  ["429 You exceeded your current quota: insufficient_quota", "rejected"],
  ["API Error: 401 invalid x-api-key", "rejected"],
  ["API Error: 529 Overloaded", "unavailable"],
  ["last status: 429", "rate-limit"],
  ["TypeError in agent.js:429:7", "crashed"],
])("takes %j for %s", (words, outcome) => {
  expect(faultIn(words).outcome).toBe(outcome);
});
