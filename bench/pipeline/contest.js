import { cp, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { ensurePackages } from "../../scripts/packages.js";
import { startModel } from "./model.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const NETWORK_VARIABLES = /^(https?_proxy|no_proxy|NODE_EXTRA_CA_CERTS)$/i;

/** Each takes the tasks and the model's address, and gives the arguments for Node. */
export const contestants = {
  run: ([{ id }]) => [here("../../dist/bin/greenbranch.js"), "run", id],
  pilot: () => [here("../../dist/bin/greenbranch.js"), "pilot"],
  inTurn: (tasks, baseUrl) => [here("./langgraph.js"), baseUrl, "1", JSON.stringify(tasks)],
  atOnce: (tasks, baseUrl) => [here("./langgraph.js"), baseUrl, `${tasks.length}`, JSON.stringify(tasks)],
};

/** Times one contestant on a new copy of the demo's project, from the start of its process to the end. */
export async function contest(contestant, tasks, delaysMs) {
  ensurePackages(here(".."), "the peer (SQLite may take a few minutes to compile)");
  const folder = await mkdtemp("/var/tmp/greenbranch-bench-");
  const model = await startModel(tasks, delaysMs);
  try {
    const root = join(folder, "project");
    const options = { cwd: root, env: await environment(folder), extendEnv: false };
    await createProject(root, tasks, model.baseUrl, options);
    // Both sides find the packages in npm's cache, as on a machine that has worked on the project before.
    await warmCache(options);
    const { durationMs } = await execa(process.execPath, contestant(tasks, model.baseUrl), options);
    const { repairCalls, modelMs } = model.figures;
    return { seconds: durationMs / 1000, modelSeconds: modelMs / 1000, repairCalls };
  } finally {
    await model.close();
    await rm(folder, { recursive: true, force: true });
  }
}

async function environment(home) {
  const { stdout } = await execa("npm", ["config", "get", "registry", "cafile"]);
  await writeFile(
    join(home, ".npmrc"),
    `${stdout.replace(/^.*=(null)?$/gm, "")}\naudit=false\nfund=false\nupdate-notifier=false\n`,
  );
  const network = Object.entries(process.env).filter(([name]) => NETWORK_VARIABLES.test(name));
  return { ...Object.fromEntries(network), PATH: process.env.PATH, HOME: home };
}

async function createProject(root, tasks, baseUrl, options) {
  await cp(here("../../examples/demo/project"), root, { recursive: true });
  await rename(join(root, "gitignore"), join(root, ".gitignore"));
  await writeFile(join(root, "PLAN.md"), tasks.map(({ id, name }) => `## ${id}: Add ${name}\n`).join("\n"));
  const agent = { model: "openai-compatible/scripted", baseUrl, price: { input: 0, output: 0 } };
  await writeFile(
    join(root, "greenbranch.yaml"),
    JSON.stringify({ agents: { architect: agent, executor: agent } }),
  );
  const git = (...args) => execa("git", args, options);
  await git("init", "--initial-branch=main");
  await git("config", "user.name", "Benchmark");
  await git("config", "user.email", "benchmark@example.com");
  await git("add", ".");
  await git("commit", "--message=Start");
}

async function warmCache(options) {
  await execa("npm", ["ci"], options);
  await rm(join(options.cwd, "node_modules"), { recursive: true });
}
