import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { openPlace } from "../../dist/src/client/place.js";
import { openProject } from "../../dist/src/client/project.js";
import { done, step, workflow } from "../../dist/src/index.js";
import { figuresOf, models, withSite } from "./site.js";

const { adr, finish, read, reply, verdict, write } = models;
const range = (length) => Array.from({ length }, (_, index) => index);

/** Each case gives, for each command, the median of what `repeat` measures. */
export function start(repeat) {
  return withSite({}, async (site) => ({
    ...(await repeat({
      node: () => figuresOf(site.node("--eval", "")),
      "--help": () => site.measure("--help"),
      "status, starting Redis": () => site.measure("status"),
    })),
    ...(await repeat({ "idle worker": () => idleWorker(site) })),
  }));
}

async function idleWorker(site) {
  const worker = site.start("worker");
  await once(worker.stderr, "data");
  await sleep(5000);
  process.kill(worker.pid);
  const { cpuMs, peakMb } = await figuresOf(worker);
  return { cpuMs, peakMb };
}

export function storedRuns(count, repeat) {
  return withStoredRuns(count, {}, (site) =>
    repeat({
      status: () => site.measure("status"),
      run: () => runTask(site),
      clean: () => site.measure("clean"),
    }),
  );
}

export function withStoredRuns(count, config, use) {
  const steps = { only: step({ run: () => ({ outcome: "ok", output: null }) }) };
  const brief = workflow("brief", { input: z.object({}), steps, start: "only" }).at("only", {
    next: { ok: done },
  });
  return withSite({ config, script: scripted() }, async (site) => {
    const { engine } = await openProject(await openPlace(site), { workflows: [brief] });
    try {
      const worker = await engine.work({ concurrency: { default: 200 } });
      const store = async () => engine.settled((await engine.start(brief, {})).id);
      for (let stored = 0; stored < count; stored += 1000) await Promise.all(range(1000).map(store));
      await worker.close();
      return await use(site);
    } finally {
      await engine.close();
    }
  });
}

/** A conversation is limited to 300 turns, so the run has four. One turn in ten writes a file. */
export function turns(count, repeat) {
  const files = { "notes.txt": "A line of notes, about as long as one of code.\n".repeat(2000) };
  let reviews = 0;
  const script = scripted({
    review: () => reply(finish(verdict({ approval: ++reviews % 4 === 0 }))),
    implement({ turn }) {
      if (turn + 1 === count / 4) return reply(finish());
      if (turn % 10 === 0) return reply(write("part.txt", `${reviews} ${turn}\n`));
      return reply(read("notes.txt", { offset: turn, limit: 10 }));
    },
  });
  return withSite({ files, script }, (site) => repeat({ run: () => runTask(site) }));
}

export function tasks(count, repeat) {
  const plan = range(count).map(
    (index) =>
      `## Task-${index + 1}: Part\n\nBuild it.\n${index % 4 === 3 ? `\nDepends on: Task-${index}\n` : ""}`,
  );
  return withSite({ files: { "PLAN.md": plan.join("\n") }, script: scripted() }, (site) => {
    let serial = 0;
    return repeat({
      tasks: () => site.measure("tasks"),
      run: () => site.measure("run", `Task-${4 * serial++ + 1}`),
    });
  });
}

/** After the first round the checkouts are warm, as they are on any project in daily use. */
export function repositoryFiles(count, repeat) {
  const files = Object.fromEntries(
    range(count).map((index) => [`src/${index % 500}/part-${index}.js`, `export const part = ${index};\n`]),
  );
  return withSite({ files, script: scripted() }, (site) => repeat({ run: () => runTask(site) }));
}

function runTask(site) {
  return site.measure("run", `Add the part ${randomUUID()}`);
}

function scripted(steps = {}) {
  const all = {
    design: () => reply(finish(adr())),
    implement: () => reply(write("src/new.js", 'import "node:fs";\n'), finish()),
    review: () => reply(finish(verdict())),
    ...steps,
  };
  return (request) => all[request.step](request);
}
