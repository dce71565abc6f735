import { connect } from "greenbranch";
import { expect, it, onTestFinished } from "vitest";
import { scenario, until } from "../support/cli.ts";
import { adr, finish, reply, verdict } from "../support/models.ts";
import { writeFiles } from "../support/repo.ts";
import { doubling, quickGates, sampleConfig, scripted, writing } from "../support/sample.ts";

const task = "Task-105";
const branch = "task-105-double-numbers";
const key = "a-pasted-dummy-key";
const waiting = (step: string) => ({ status: "blocked", reason: { code: "approval" }, steps: [step] });
const twice = writing(doubling(), doubling("twice"), doubling("thrice"));

/** What the gates say is not at issue here. */

async function withClient(options) {
  const project = await scenario({ ...options, config: { ...quickGates, ...options.config } });
  const client = await connect({ cwd: project.root, env: project.env });
  onTestFinished(() => client.close());
  return { ...project, client };
}

it("sends a rejected design to the architect, and a no-go to the executor even after its last iteration", async () => {
  const { client, ...project } = await withClient({
    config: { reviews: { adr: true, gatekeeper: true }, limits: { maxIterations: 1 } },
    env: { USER: "ada", CODEX_API_KEY: key },
    script: scripted({
      design: ({ prompt }) =>
        reply(finish(adr({ title: prompt.includes("Use a shift") ? "Shift" : "Multiply" }))),
      implement: twice,
    }),
  });
  const answer = async (...args: string[]) => {
    const { code, stderr } = await project.cli(...args);
    expect(code, stderr).toBe(0);
    return client.wait(task, { work: false });
  };

  const first = await project.cli("run", task);
  expect([first.code, first.stdout]).toEqual([3, expect.stringContaining("# ADR: Multiply")]);
  await expect(client.reject(task, { notes: " " })).rejects.toThrow("needs notes");

  await client.reject(task, { notes: `Use a shift, and the key ${key}.` });
  const redesigned = await client.wait(task);
  expect(redesigned).toMatchObject(waiting("approveDesign"));
  expect(JSON.stringify([await client.export(task), project.models.requests])).not.toContain(key);
  expect(project.asked("implement")).toEqual([]);
  const approved = await answer("approve", task);
  expect(approved).toMatchObject(waiting("gatekeeper"));
  expect(
    await Promise.all([
      project.cli("approve", task),
      project.cli("approve", task, "--visit", String(redesigned.visitId)),
    ]),
  ).toMatchObject([
    { code: 2, stderr: expect.stringContaining(`--visit ${approved.visitId}`) },
    { code: 2, stderr: expect.stringContaining("moved on") },
  ]);
  expect(await answer("reject", task, "--notes", "Add twice too.")).toMatchObject(waiting("gatekeeper"));
  expect(project.asked("implement").at(-1)?.prompt).toMatch(
    /Iteration 2 of 2[^]*Sent back by ada\s+Add twice too/,
  );

  await project.cli("status", task);
  expect(await answer("approve", task)).toMatchObject({
    status: "passed",
    maxIterations: 2,
    iterations: [{ rejected: { by: "ada", notes: "Add twice too." } }, { passed: true }],
  });
  expect(project.git("show", `${branch}:docs/adr/${branch}.md`)).toContain("# ADR: Shift");
  await expect(client.approve(task)).rejects.toThrow("nothing to approve: it is passed");
});

it("reopens a run that has passed, keeps a person's commit, and refuses once the branch is merged", async () => {
  const { client, ...project } = await withClient({
    config: { limits: { maxIterations: 1 } },
    script: scripted({ implement: twice }),
  });
  const passed = await client.run(task);
  expect(
    passed.stages.list
      .map(({ name }) => name)
      .sort()
      .join(" "),
  ).toBe("deliver gate implement prepare prepare/baseline prepare/design review");
  project.git("switch", branch);
  project.commit({ "NOTES.md": "Mine.\n" });
  project.git("switch", "main");

  const outcomes = await Promise.allSettled(
    ["Add twice.", "Add more."].map((notes) => client.reject(task, { notes })),
  );
  expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect(await client.wait(task)).toMatchObject({
    status: "passed",
    iterations: [{ rejected: {} }, { passed: true }],
  });
  expect(project.git("ls-tree", "-r", "--name-only", branch)).toMatch(/NOTES.md[^]*src\/twice.js/);

  project.git("merge", branch);
  await expect(client.reject(task, { notes: "Too late." })).rejects.toThrow("already merged into main");
  expect(await client.clean({ olderThanDays: 0 })).toContainEqual(
    expect.objectContaining({ kind: "run", name: passed.runId }),
  );
});

it("keeps an early approval for the commit that was seen, and for no other", async () => {
  let reviews = 0;
  const { client, asked } = await withClient({
    config: { reviews: { gatekeeper: true } },
    script: scripted({
      implement: twice,
      async review() {
        if (++reviews !== 2) await client.approve(task);
        return reply(finish(verdict({ approval: reviews > 1 })));
      },
    }),
  });
  const seen = await client.run(task);
  expect(seen).toMatchObject({ ...waiting("gatekeeper"), iterations: [{}, {}] });

  await client.reject(task, { notes: "Once more." });
  await expect(client.approve(task)).rejects.toThrow(/already rejected|nothing to approve/);
  await expect(client.approve(task, { visitId: seen.visitId - 1 })).rejects.toThrow("has moved on");
  expect(await client.wait(task)).toMatchObject({ status: "passed", iterations: [{}, {}, {}] });
  expect(asked("review")).toHaveLength(3);
});

it("asks which approval is meant when there is nothing to see yet, and never uses one twice", async () => {
  let repeated;
  const { client, cli } = await withClient({
    config: { reviews: { adr: true, gatekeeper: true } },
    script: scripted({
      async implement(request) {
        repeated ??= await client.approve(task).catch((error) => error.message);
        return twice(request);
      },
    }),
  });
  await client.submit(task);
  await expect(client.approve(task)).rejects.toThrow("--step approveDesign or --step gatekeeper");
  await expect(client.approve(task, { step: "adr" })).rejects.toThrow("It has: approveDesign, gatekeeper");
  await expect(client.reject(task, { notes: "No.", step: "gatekeeper" })).rejects.toThrow(
    "nothing to reject",
  );
  expect((await cli("approve", task, "--step", "approveDesign")).stdout).toContain("kept until");

  expect(await client.wait(task)).toMatchObject(waiting("gatekeeper"));
  expect(repeated).toContain("Add --step gatekeeper");
});

it("leaves a waiting run alone on stop, and on retry takes up a person's commit and today's config", async () => {
  const { client, ...project } = await withClient({ config: { reviews: { gatekeeper: true } } });
  await client.run(task);
  expect(await client.stop()).toEqual([]);

  project.git("switch", branch);
  const mine = project.commit({ "NOTES.md": "Mine.\n" });
  project.git("switch", "main");
  expect(await client.run(task, { retry: true })).toMatchObject({ ...waiting("gatekeeper"), commit: mine });

  writeFiles(project.root, { "greenbranch.yaml": JSON.stringify({ ...sampleConfig, ...quickGates }) });
  expect((await project.cli("run", task, "--retry", "--json")).json).toMatchObject({
    status: "passed",
    commit: mine,
  });
});

it("hears the configured reviewers, then an agent as the gatekeeper", async () => {
  const model = (name: string) => ({ model: `anthropic/${name}`, price: { input: 1, output: 1 } });
  const { client, asked } = await withClient({
    config: {
      agents: { security: model("security"), chief: model("chief") },
      reviews: { reviewers: ["security", "alice"], gatekeeper: "chief" },
    },
    script: scripted({
      implement: twice,
      review: ({ model: name, prompt }) =>
        reply(
          finish(
            verdict({ approval: name !== "chief" || prompt.includes("twice.js"), feedback: "Add twice." }),
          ),
        ),
    }),
  });
  const runId = await client.submit(task);
  for (const round of [1, 2]) {
    await until(async () => expect(await client.wait(task)).toMatchObject(waiting("panel")));
    await expect(client.approve(task)).rejects.toThrow("review submit");
    expect(asked("review").filter((request) => request.model === "chief")).toHaveLength(round - 1);
    await client.reviews.submit(runId, "alice", { approval: true });
  }
  expect(await client.wait(task)).toMatchObject({
    status: "passed",
    iterations: [{ rejected: { notes: expect.stringContaining("Add twice.") } }, { passed: true }],
  });
});
