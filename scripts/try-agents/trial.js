// One CLI in both roles of one run. try-agents.js starts this with a scratch home and a network of its own.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { ROOT, say } from "../shell.js";
import { answer } from "./model.js";
import { setups } from "./setups.js";

const [name, trial] = process.argv.slice(2);
const home = process.env.HOME;
const project = join(home, "project");
const git = (...args) => execFileSync("git", args, { cwd: project, encoding: "utf8" });

const seen = { requests: 0, remembered: false, waited: false };
const limit = {
  status: 429,
  retryAfter: 1,
  error: { type: "rate_limit_error", message: "Rate limit reached" },
};
const mock = new LLMock({ port: 0 });
mock.on({ predicate: () => true }, (request) => {
  if (trial === "rate-limit" && !seen.waited) return limit;
  seen.requests++;
  return answer(request, seen, trial === "budget" ? 20 : 1);
});
const { env, passed = {}, files } = setups[name](await mock.start());

const agent = { acp: name, env: Object.keys(passed), timeout: "10m" };
const contents = {
  ...files,
  "project/double.test.js": `require("node:test")("double", () => {
  require("node:assert").equal(require("./double.js").double?.(2) ?? 4, 4);
});\n`,
  "project/double.js": "",
  "project/greenbranch.yaml": JSON.stringify({
    agents: { architect: agent, executor: agent },
    install: false,
    limits: { maxCostUsd: trial === "budget" ? 0.05 : 1 },
    gates: { test: "node --test" },
  }),
};
for (const [path, content] of Object.entries(contents)) {
  mkdirSync(dirname(join(home, path)), { recursive: true });
  writeFileSync(join(home, path), content);
}
git("init", "--quiet", "--initial-branch=main");
git("add", ".");
git("-c", "user.name=Trial", "-c", "user.email=trial@example.com", "commit", "--quiet", "--message=Start");

const run = spawn(
  process.execPath,
  [join(ROOT, "dist/bin/greenbranch.js"), "run", "Add a double function", "--json", "--debug"],
  {
    cwd: project,
    env: { ...process.env, ...env, ...passed },
    stdio: ["ignore", "pipe", "pipe"],
  },
);
run.stderr.on("data", (chunk) => {
  process.stderr.write(chunk);
  if (chunk.includes("is rate limited")) seen.waited = true;
});
const result = JSON.parse(await text(run.stdout));
await mock.stop();

if (trial === "budget") {
  assert.equal(result.reason?.code, "budget");
} else {
  assert.equal(result.status, "passed", result.reason?.message);
  assert.deepEqual(
    result.iterations.map((iteration) => iteration.passed),
    [false, true],
  );
  assert.match(git("show", `${result.branch}:double.js`), /n \* 2/);
  assert.ok(seen.remembered, "The repair did not continue the conversation.");
}
say(`${name} passed: ${seen.requests} requests, usage ${JSON.stringify(result.usage)}\n`);
