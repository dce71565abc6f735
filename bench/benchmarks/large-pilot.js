import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { glob } from "tinyglobby";
import { adr, finish, reply, startModels, verdict, write } from "../../test/support/models.ts";

const TASKS = 200;
const executable = fileURLToPath(new URL("../../dist/bin/greenbranch.js", import.meta.url));

/** One pilot of many tiny tasks, with an instant model and gate. It shows what the orchestrator itself takes up. */
export default async function largePilot() {
  const home = await mkdtemp("/var/tmp/greenbranch-bench-");
  const model = await startModels(({ step, prompt }) => {
    if (step !== "implement") return reply(finish(step === "design" ? adr() : verdict()));
    return reply(write(`${prompt.split(":", 1)[0]}.txt`, "Done.\n"), finish());
  });
  try {
    const state = join(home, "state");
    const env = { PATH: process.env.PATH, HOME: home, GREENBRANCH_HOME: state, ...model.env };
    const options = { cwd: join(home, "project"), env, extendEnv: false };
    await createProject(options);

    const pilot = execa(process.execPath, [executable, "pilot", "--json"], options);
    const ended = pilot.then(() => true);
    const samples = [];
    while (!(await Promise.race([ended, sleep(1000, false)]))) samples.push(await sample(pilot.pid, state));
    const { stdout, durationMs } = await pilot;
    const summary = JSON.parse(stdout);
    if (summary.passed !== TASKS || !summary.rehearsal.green)
      throw new Error(`The pilot fell short: ${stdout}`);

    const peak = (figure, within = samples) => Math.round(Math.max(...within.map((each) => each[figure])));
    const log = await readFile(join(options.cwd, "artifacts", "automation.log"));
    return [
      { name: "wall-time", ours: Math.round(durationMs / 1000), unit: "s" },
      { name: "checkouts", ours: peak("checkouts"), unit: "at most" },
      { name: "state-folder", ours: peak("diskMb"), unit: "MB at most" },
      { name: "log", ours: Math.round(log.length / 1024), unit: "KB" },
      {
        name: "memory-first-half",
        ours: peak("memoryMb", samples.slice(0, samples.length / 2)),
        unit: "MB at most",
      },
      { name: "memory", ours: peak("memoryMb"), unit: "MB at most" },
    ];
  } finally {
    await model.close();
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Every fourth task builds on the one before it. */
async function createProject(options) {
  const tasks = Array.from({ length: TASKS }, (_, index) => {
    return `## Task-${index + 1}: Part\n${index % 4 === 3 ? `Depends on: Task-${index}\n` : ""}`;
  });
  const config = { install: false, coverage: false, gates: { check: "test -s PLAN.md" } };
  await mkdir(options.cwd);
  await writeFile(join(options.cwd, "PLAN.md"), tasks.join("\n"));
  await writeFile(join(options.cwd, "greenbranch.yaml"), JSON.stringify(config));
  const identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"];
  for (const args of [
    ["init", "--initial-branch=main"],
    ["add", "."],
    ["commit", "--message=Start"],
  ]) {
    await execa("git", [...identity, ...args], options);
  }
}

async function sample(pid, state) {
  // Files come and go while they are counted.
  const kilobytes = async (command, ...args) =>
    Number.parseInt((await execa(command, args, { reject: false })).stdout) || 0;
  return {
    checkouts: (
      await glob("work-*/*/checkouts/*", { cwd: state, onlyDirectories: true, expandDirectories: false })
    ).length,
    diskMb: (await kilobytes("du", "-sk", state)) / 1024,
    memoryMb: (await kilobytes("ps", "-o", "rss=", "-p", `${pid}`)) / 1024,
  };
}
