import { expect, it } from "vitest";
import { z } from "zod";
import { RunReader } from "../../src/client/reader.ts";
import { Timeline } from "../../src/client/timeline.ts";
import { step } from "../../src/core/step.ts";
import { done, workflow } from "../../src/core/workflow.ts";
import { routesInPlay } from "../../src/dashboard/page/run/routes.ts";
import { timeScale } from "../../src/dashboard/page/run/time-scale.ts";
import { feature } from "../../workflows/feature.ts";
import { runToEnd, startEngine } from "../support/engine.ts";

it("counts an attempt that threw, and keeps it in its visit", async () => {
  let attempts = 0;
  const work = step({
    queue: "gate",
    run() {
      if (attempts++ === 0) throw new Error("The disk blinked");
      return { outcome: "ok", output: null };
    },
  });
  const once = workflow("once", { input: z.object({}), steps: { work }, start: "work" }).at("work", {
    next: { ok: done },
  });
  const engine = await startEngine([once]);
  const { id } = await runToEnd(engine, once);

  const timeline = new Timeline(id);
  for (const entry of await new RunReader(engine, id).read()) timeline.add(entry);
  expect(timeline.visits).toMatchObject([
    { outcome: "ok", attempts: [{ end: "errored", note: "The disk blinked" }, { end: "completed" }] },
  ]);
  expect([(await engine.countJobs("gate")).failed, (await engine.countJobs("agent")).failed]).toEqual([1, 0]);
});

it("draws an optional step only once the run has entered it", () => {
  const drawn = (...steps) =>
    routesInPlay(feature.graph, steps.map((name) => ({ step: name })) as any).map(
      ({ from, to }) => `${from} ${to}`,
    );
  expect(drawn("prepare")).toEqual(expect.arrayContaining(["prepare implement", "review deliver"]));
  expect(drawn("prepare").join()).not.toMatch(/approveDesign|panel|finalReview|gatekeeper/);
  expect(drawn("approveDesign", "gatekeeper")).toEqual(
    expect.arrayContaining(["implement approveDesign", "review gatekeeper", "gatekeeper deliver"]),
  );
});

it("keeps work in sight on either side of a night's wait", () => {
  const night = 36_000_000;
  const work = [
    { startedAt: 0, endedAt: 1000 },
    { startedAt: night, endedAt: night + 1000 },
  ];
  const scale = timeScale({ startedAt: 0, endedAt: night + 1000 }, work);
  expect([0, 1000, night, night + 1000].map((time) => Math.round(scale(time) * 2300))).toEqual([
    0, 1000, 1300, 2300,
  ]);
});
