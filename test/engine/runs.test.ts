import { once } from "node:events";
import { describe, expect, it, vi } from "vitest";
import { z } from "zod";
import { block, defineFact, done, parallel, statusOf, step, wait, workflow } from "../../src/index.ts";
import { everyQueue, runToEnd, startEngine } from "../support/engine.ts";
import { tempDir } from "../support/repo.ts";

const Note = defineFact<string>("note");
const ok = (output?) => ({ outcome: "ok" as const, output });
const single = (run, options = {}, name = "single") =>
  workflow(name, {
    input: z.any(),
    steps: { only: step<any, any, "ok", any>({ run, ...options }) },
    start: "only",
  }).at("only", { next: { ok: done } });
const until = (check) => vi.waitFor(check, { timeout: 60_000, interval: 20 });
const statusIs = (engine, id, status) =>
  until(async () => expect(statusOf(await engine.find(id))).toBe(status));
const types = async (engine, id) => (await engine.events(id)).map((event) => event.type);

describe("routing", () => {
  const loop = workflow("loop", {
    input: z.object({ target: z.number(), limit: z.number() }),
    steps: {
      add: step({ queue: "agent", run: ({ outputs }: any) => ok((outputs.add ?? 0) + 1) }),
      check: step({
        queue: "gate",
        run: ({ input, outputs }: any) => ({
          outcome: outputs.add < input.target ? "low" : "ok",
          output: null,
        }),
      }),
    },
    start: "add",
  })
    .at("add", { limit: (run) => run.input.limit, next: { ok: "check" } })
    .at("check", { requires: ["add"], next: { low: "add", ok: done } });

  it("loops across queues, and a pass on the last visit is a pass", async () => {
    const run = await runToEnd(await startEngine([loop]), loop, { target: 3, limit: 3 });
    expect([statusOf(run), run.outputs.add, run.visits]).toEqual(["passed", 3, { add: 3, check: 3 }]);
  });

  it("stops at a limit, and a retry with a higher one goes on from there", async () => {
    const engine = await startEngine([loop]);
    const run = await runToEnd(engine, loop, { target: 3, limit: 2 });
    expect(run.ending).toMatchObject({ status: "failed", reason: { code: "max-visits" } });
    await engine.retry(run.id, "test", { input: { target: 3, limit: 5 } });
    expect((await engine.settled(run.id)).visits).toEqual({ add: 3, check: 3 });
    expect(await engine.countRuns()).toMatchObject({ passed: 1, failed: 0, running: 0, queued: 0 });
    expect(await engine.hasWork()).toBe(false);
  });

  it("refuses a retry that would skip what a step requires", async () => {
    const engine = await startEngine([loop], { work: false });
    const { id } = await engine.start(loop, { target: 1, limit: 1 });
    await engine.cancel(id, "test");
    await expect(engine.retry(id, "test", { from: "check" })).rejects.toThrow('before "add" is done');
  });

  it("refuses input that the schema refuses", async () => {
    const engine = await startEngine([loop]);
    await expect(engine.start(loop, { target: "3" } as any)).rejects.toThrow("target");
    expect(await engine.list()).toEqual([]);
  });
});

describe("attempts", () => {
  it("tries a step that throws again, with its facts, and then fails with the cause", async () => {
    const flow = single(async (context) => {
      await context.record(Note("tried"));
      throw new Error(`broken ${context.recorded(Note).length}`);
    });
    const run = await runToEnd(await startEngine([flow]), flow);
    expect(run.ending?.reason).toEqual({ code: "step-error", message: '"only" failed: broken 3' });
    expect(run.visits).toEqual({ only: 1 });
  });

  it("holds no worker while it waits, and keeps a signal that came early", async () => {
    const flow = single(({ signals }) =>
      signals(Note).length < 2 ? wait("Needs two notes.", { needs: "approval" }) : ok(signals(Note)),
    );
    const engine = await startEngine([flow], { work: false });
    const [first, second] = [await engine.start(flow, 1), await engine.start(flow, 2)];
    await engine.signal(first.id, "ann", Note("early"));
    await engine.work({ concurrency: { default: 1 } });
    await Promise.all([engine.settled(first.id), engine.settled(second.id)]);
    expect((await engine.list({ status: "blocked" })).length).toBe(2);

    await engine.signal(first.id, "bob", Note("late"));
    expect((await engine.settled(first.id)).outputs.only).toMatchObject([{ by: "ann" }, { by: "bob" }]);
  });

  it("does not lose a signal that comes while the step is deciding to wait", async () => {
    const flow = single(async ({ runId, signals }) => {
      if (signals(Note).length > 0) return ok();
      await engine.signal(runId, "ann", Note("racing"));
      return wait("Needs a note.");
    });
    const engine = await startEngine([flow]);
    expect(statusOf(await runToEnd(engine, flow))).toBe("passed");
  });
});

describe("control", () => {
  const patient = () =>
    single(async (context) => {
      if (context.recorded(Note).length > 0) return ok();
      await context.record(Note("began"));
      if (!context.signal.aborted) await once(context.signal, "abort");
      await context.record(Note("held reply"));
      throw context.signal.reason;
    });

  it("an emergency pause aborts the step, keeps what it held, and resumes", async () => {
    const flow = patient();
    const engine = await startEngine([flow]);
    const { id } = await engine.start(flow, {});
    await until(async () => expect(await types(engine, id)).toContain("fact"));
    await engine.pause(id, "test", { atOnce: true });
    await until(async () => expect(await types(engine, id)).toContain("step.released"));
    expect((await engine.find(id))!.visit.facts.map(({ data }) => data)).toEqual(["began", "held reply"]);
    await engine.resume(id, "test");
    expect(statusOf(await engine.settled(id))).toBe("passed");
  });

  it("a cancelled step can write nothing more", async () => {
    let refusal;
    const flow = single(async (context) => {
      await engine.cancel(context.runId, "test");
      refusal = await context.record(Note("late")).catch((error) => error);
      return ok();
    });
    const engine = await startEngine([flow]);
    const run = await runToEnd(engine, flow);
    await until(() => expect(refusal?.name).toBe("Superseded"));
    expect((await types(engine, run.id)).at(-1)).toBe("run.ended");
    expect(statusOf(run)).toBe("cancelled");
  });

  it("a closing worker hands its step to the next without a takeover", async () => {
    const flow = patient();
    const engine = await startEngine([flow], { work: false });
    const first = await engine.work({ concurrency: everyQueue });
    const { id } = await engine.start(flow, {});
    await until(async () => expect(await types(engine, id)).toContain("fact"));
    await first.close();
    await engine.work({ concurrency: everyQueue });
    expect((await engine.settled(id)).visit).toMatchObject({ takeovers: 0, errors: 0 });
  });

  it("racing starts of one subject make one run", async () => {
    const flow = single(() => ok());
    const home = tempDir();
    const engines = await Promise.all([1, 2, 3].map(() => startEngine([flow], { home })));
    const runs = await Promise.all(engines.map((engine) => engine.start(flow, {}, { subject: "task-1" })));
    expect(new Set(runs.map(({ id }) => id)).size).toBe(1);
    const fresh = await engines[0].start(flow, {}, { subject: "task-1", replacing: runs[0].id });
    expect((await engines[1].list()).map(({ runId }) => runId).sort()).toEqual([fresh.id, runs[0].id].sort());
  });

  it("keeps projects apart, and a worker for one run leaves the others alone", async () => {
    const flow = single(() => ok());
    const home = tempDir();
    await startEngine([flow], { home, project: "other" });
    const engine = await startEngine([flow], { home, work: false });
    const [left, taken] = [await engine.start(flow, 1), await engine.start(flow, 2)];
    await engine.work({ concurrency: { default: 1 }, onlyRun: taken.id });
    await engine.settled(taken.id);
    expect(await types(engine, left.id)).toEqual(["run.started", "step.entered"]);
  });

  it("workers for one run each never keep a job from one another", async () => {
    const hop = (queue) =>
      step({ queue, run: ({ visits }) => ({ outcome: visits.there > 20 ? "end" : "ok", output: null }) });
    const flow = workflow("hops", {
      input: z.any(),
      steps: { here: hop("agent"), there: hop("gate") },
      start: "here",
    })
      .at("here", { limit: 30, next: { ok: "there", end: done } })
      .at("there", { next: { ok: "here", end: done } });
    const home = tempDir();
    const [idle, busy] = await Promise.all([1, 2].map(() => startEngine([flow], { home, work: false })));
    await idle.work({ concurrency: everyQueue, onlyRun: "another" });
    const { id } = await busy.start(flow, {});
    await busy.work({ concurrency: everyQueue, onlyRun: id });
    expect((await busy.settled(id)).visits).toEqual({ here: 21, there: 21 });
    await until(async () =>
      expect(await idle.countJobs("gate")).toMatchObject({ waiting: 0, active: 0, delayed: 0 }),
    );
  });

  it("a run waits for a worker with its own shape of the workflow, and says why", async () => {
    const [before, after] = [
      single(() => ok("before")),
      single(() => ok("after"), { branches: { extra: {} } }),
    ];
    const home = tempDir();
    const old = await startEngine([before], { home, work: false });
    await startEngine([{ ...after, nodes: before.nodes }], { home });
    const { id } = await old.start(before, {});
    await statusIs(old, id, "waiting");
    expect((await old.find(id))!.visit.refusal).toContain("has changed since this run began");
    await old.work({ concurrency: everyQueue });
    expect((await old.settled(id)).outputs.only).toBe("before");
  });
});

describe("children", () => {
  const joined = (branches) =>
    workflow("joined", { input: z.any(), steps: { both: parallel(branches) as any }, start: "both" }).at(
      "both",
      {
        next: { ok: done },
      } as any,
    );

  it("joins branches, and a retry repeats only the one that halted", async () => {
    const design = vi.fn(() => ok("adr"));
    const flow = joined({
      design: step({ queue: "agent", run: design }),
      base: step({
        queue: "gate",
        run: ({ input }: any) => (input.red ? block("red-base", "Red.") : ok("green")),
      }),
    });
    const engine = await startEngine([flow]);
    const run = await runToEnd(engine, flow, { red: true });
    expect(run.ending).toMatchObject({ status: "blocked", reason: { code: "red-base" } });
    await engine.retry(run.id, "test", { input: { red: false } });
    expect((await engine.settled(run.id)).outputs.both).toEqual({ design: "adr", base: "green" });
    expect(design).toHaveBeenCalledTimes(1);
    expect((await engine.list()).length).toBe(1);
  });

  it("passes a pause, a resume and a cancellation down", async () => {
    const flow = joined({ idle: step({ run: () => wait("Idling.") }) });
    const engine = await startEngine([flow]);
    const { id } = await engine.start(flow, {});
    await statusIs(engine, id, "waiting");
    const [{ runId: child }] = (await engine.find(id))!.children.values();
    await engine.pause(id, "test");
    await statusIs(engine, child, "paused");
    await engine.resume(id, "test");
    await statusIs(engine, child, "waiting");
    await engine.cancel(id, "test");
    expect(statusOf((await engine.find(child))!)).toBe("cancelled");
  });

  it("branches that spend at once never pass the cap above them", async () => {
    let [paid, inFlight, worst] = [0, 0, 0];
    const spender = step({
      async run({ budget }) {
        for (;;) {
          const grant = await budget.reserve({ minUsd: 0.1, maxUsd: 0.3 });
          if (grant.kind === "busy") return wait("Busy.", { until: Date.now() + 5 });
          if (grant.kind === "exhausted") return block("budget", "Spent.");
          inFlight += grant.usd;
          worst = Math.max(worst, paid + inFlight);
          await new Promise(setImmediate);
          [paid, inFlight] = [paid + 0.1, inFlight - grant.usd];
          await grant.settle(0.1);
        }
      },
    });
    const flow = joined({ a: spender, b: spender, c: spender, d: spender });
    const run = await runToEnd(await startEngine([flow]), flow, {}, { maxCostUsd: 2 });
    expect(run.ending?.reason?.code).toBe("budget");
    expect(paid).toBeCloseTo(2);
    expect(worst).toBeLessThan(2 + 1e-6);
  });

  it("counts a hold that was never settled as spent", async () => {
    const flow = single(async ({ budget }) => {
      const grant = await budget.reserve({ minUsd: 0.6, maxUsd: 0.6 });
      if (grant.kind === "granted") throw new Error("The call's fate is unknown.");
      return ok(grant);
    });
    const run = await runToEnd(await startEngine([flow]), flow, {}, { maxCostUsd: 1 });
    expect(run.outputs.only).toMatchObject({ kind: "exhausted", spentUsd: 0.6 });
  });
});

it("keeps its list of every run current through changes, removals and a long absence", async () => {
  const flow = single(() => ok());
  const engine = await startEngine([flow], { work: false });
  const expectCurrent = async (length) => {
    const all = await engine.listing.all();
    expect([all.length, all]).toEqual([length, await engine.list()]);
  };
  const startMany = (length) => Promise.all(Array.from({ length }, () => engine.start(flow, {})));
  await expectCurrent(0);
  const [first, second] = await startMany(3);
  await expectCurrent(3);

  await engine.pause(first.id, "ada");
  await engine.remove(second);
  await startMany(2);
  await expectCurrent(4);

  await engine.cancel(first.id, "ada");
  await startMany(1200);
  await expectCurrent(1204);
});
