import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import * as models from "../../test/support/models.ts";

export { models };

const executable = fileURLToPath(new URL("../../dist/bin/greenbranch.js", import.meta.url));
const usage = new URL("./usage.js", import.meta.url).href;
const IDENTITY = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];

/** Gives `use` a repository of these files, with an instant model and gate, and ways to measure a command in it. */
export async function withSite({ files = {}, config: more, script }, use) {
  const home = await mkdtemp("/var/tmp/greenbranch-bench-");
  const server = await models.startModels(script);
  const cwd = join(home, "project");
  const env = { PATH: process.env.PATH, HOME: home };
  const options = { cwd, env, extendEnv: false };
  const agent = {
    model: "openai-compatible/scripted",
    baseUrl: `${server.url}/v1`,
    price: { input: 0, output: 0 },
  };
  const config = {
    install: false,
    coverage: false,
    gates: { check: "test -s PLAN.md" },
    agents: { architect: agent, executor: agent },
    ...more,
  };

  const node = (...args) =>
    execa(process.execPath, ["--import", usage, ...args], {
      ...options,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    });
  const start = (...args) => node(executable, ...args);
  try {
    const all = { "greenbranch.yaml": JSON.stringify(config), "PLAN.md": "## Task-1: Part\n", ...files };
    for (const [path, text] of Object.entries(all)) {
      await mkdir(dirname(join(cwd, path)), { recursive: true });
      await writeFile(join(cwd, path), text);
    }
    const git = (...args) => execa("git", [...IDENTITY, ...args], options);
    await git("init", "--initial-branch=main");
    await git("add", ".");
    await git("commit", "--quiet", "--message=Start");
    return await use({ cwd, env, node, start, measure: (...args) => figuresOf(start(...args)) });
  } finally {
    await server.close();
    await rm(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Rejects if the process fails. */
export async function figuresOf(subprocess) {
  const { durationMs, stdio } = await subprocess;
  return { wallMs: durationMs, ...JSON.parse(stdio[3]) };
}
