import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { Handoffs } from "../../src/client/handoffs.ts";
import { openProject } from "../../src/client/project.ts";
import { statusOf } from "../../src/core/state.ts";
import { until } from "../support/cli.ts";
import { finish, read, reply, write } from "../support/models.ts";
import { tempDir } from "../support/repo.ts";
import { doubling, testOf } from "../support/sample.ts";
import { collaborating, delivering, model } from "./support.ts";

const pair = { from: "analyst", to: "developer" };

describe("between people", () => {
  it("passes work down a chain with no key, gate or worker, and counts it", async () => {
    const files = { "requirements.md": "Log in.", "design.md": "A form." };
    const keys = { ANTHROPIC_API_KEY: "", GOOGLE_API_KEY: "", OPENAI_API_KEY: "" };
    const { cli, handoffs, project, messages } = await collaborating({ config: null, files, env: keys });

    const first = await handoffs.create({ from: "analyst", to: "architect", artifacts: ["requirements.md"] });
    expect(first).toMatchObject({ from: "analyst", to: "architect", status: "pending" });
    const stranger = await cli("handoff", "accept", first.id, "--agent", "tester");
    expect([stranger.code, stranger.stderr]).toEqual([2, `${first.id} is for architect, not for tester.\n`]);
    expect((await handoffs.accept(first.id, "architect")).status).toBe("in_progress");
    expect(await handoffs.complete(first.id, "architect", { artifacts: ["design.md"] })).toMatchObject({
      status: "completed",
      deliverables: [{ name: "design.md", size: 7 }],
    });
    expect(statusOf((await project.engine.find(first.id))!)).toBe("passed");
    expect(await messages(first.id)).toMatchObject([
      { sender: "analyst", recipient: "architect", type: "request", correlationId: first.id },
      { sender: "architect", recipient: "analyst", type: "status" },
      { sender: "architect", type: "response", correlationId: first.id, payload: { status: "success" } },
    ]);

    const second = await handoffs.create({ from: "architect", to: "developer" });
    expect(await handoffs.list({ agent: "developer" })).toMatchObject([{ id: second.id }]);
    expect((await cli("handoff", "metrics", "--json")).json).toEqual({
      total_handoffs: 2,
      pending_handoffs: 1,
      in_progress_handoffs: 0,
      completed_handoffs: 1,
      rejected_handoffs: 0,
      collaboration_events: 4,
      active_agents: 2,
    });
  });

  it("lets one of several racing accepts win", async () => {
    const { handoffs, project } = await collaborating();
    const { id } = await handoffs.create(pair);
    const rival = await openProject(project, project);
    onTestFinished(() => rival.engine.close());
    const accepts = await Promise.allSettled(
      [handoffs, handoffs, new Handoffs(rival)].map((each) => each.accept(id, "developer")),
    );
    expect(accepts.map(({ status }) => status).toSorted()).toEqual(["fulfilled", "rejected", "rejected"]);
    expect((await handoffs.get(id)).history.map(({ event }) => event)).toEqual(["created", "accepted"]);
  });

  it("carries its terms, refuses acts out of turn, and joins parallel handoffs", async () => {
    const { handoffs, project } = await collaborating();
    const terms = {
      requirements: ["Define the data model"],
      criteria: ["Design reviewed"],
      context: { sprint: "Sprint 23", dependencies: ["auth-service"] },
      priority: "high",
      deadline: "2024-01-15",
    } as const;
    const design = await handoffs.create({
      from: "analyst",
      to: "architect",
      creates: ["./PLAN.md"],
      ...terms,
    });
    const ux = await handoffs.create({
      from: "analyst",
      to: "constructor",
      deadline: "2999-01-01T00:00:00Z",
    });
    expect(await handoffs.waiting()).toHaveLength(2);
    expect(await handoffs.list()).toMatchObject([
      { ...terms, overdue: true },
      { id: ux.id, overdue: false },
    ]);

    const joined = handoffs.join([design.id, ux.id]);
    await expect(handoffs.complete(design.id, "architect")).rejects.toThrow("Accept it first");
    await handoffs.accept(design.id, "architect");
    await expect(handoffs.complete(design.id, "architect")).rejects.toThrow("must create PLAN.md");
    await handoffs.complete(design.id, "architect", { artifacts: ["PLAN.md"] });
    await handoffs.reject(ux.id, "constructor", { notes: "No time." });
    expect(await joined).toMatchObject([
      { status: "completed" },
      { status: "rejected", reasons: ["No time."] },
    ]);
    await expect(handoffs.accept(ux.id, "constructor")).rejects.toThrow("already rejected");

    const dropped = await handoffs.create(pair);
    await project.engine.cancel(dropped.id, "ada");
    expect(await handoffs.get(dropped.id)).toMatchObject({
      status: "rejected",
      reasons: ["Cancelled by ada."],
    });
    expect(await handoffs.waiting()).toEqual([]);
  });

  it("names the cause of a bad request, and makes no handoff", async () => {
    const { handoffs } = await collaborating();
    for (const [request, cause] of [
      [{ to: " " }, "to: must be a name"],
      [{ deadline: "01/02/2030" }, "deadline: must be such as"],
      [{ priority: "asap" }, "priority"],
      [{ notes: "x".repeat(100_001) }, "over the limit"],
      [{ checks: { gates: ["tset"] } }, 'Did you mean "test"?'],
      [{ fallback: "lead" }, "nothing to check"],
      [{ artifacts: ["absent.md"] }, "absent.md does not exist"],
      [{ artifacts: [{ path: "PLAN.md", version: "" }] }, "version: must be a name"],
    ] as any) {
      await expect(handoffs.create({ ...pair, ...request })).rejects.toThrow(cause);
    }
    expect(await handoffs.list()).toEqual([]);
    await expect(handoffs.get("handoff-001")).rejects.toThrow("There is no handoff handoff-001");
  });
});

describe("checks", () => {
  it("keeps a handoff in progress until its deliverables pass a gate and a coverage figure", async () => {
    const { handoffs, save, cli, commit, git, notes } = await collaborating();
    git("switch", "--quiet", "--create", "work");
    const { id } = await handoffs.create({ ...pair, checks: { gates: ["test"], coverage: 85 } });
    await handoffs.accept(id, "developer");

    const wrong = doubling("double", "n * 3");
    save(wrong);
    const failed = await cli(
      "handoff",
      "complete",
      id,
      "--agent",
      "developer",
      "--artifacts",
      ...Object.keys(wrong),
    );
    expect([failed.code, failed.stdout]).toEqual([
      1,
      expect.stringMatching(/in_progress[^]*double\.test\.js/),
    ]);

    save({
      "src/double.js":
        "export function double(n) {\n  if (n < 0) {\n    n++;\n    n--;\n  }\n  return n * 2;\n}\n",
    });
    expect(await handoffs.complete(id, "developer", { artifacts: ["src/double.js"] })).toMatchObject({
      status: "in_progress",
      reasons: [expect.stringContaining("85")],
    });

    expect(notes).toEqual([expect.stringContaining("left out: test/double.test.js")]);

    commit(doubling());
    expect(await handoffs.complete(id, "developer")).toMatchObject({ status: "completed", reasons: [] });
  });

  it("returns what fails to the fallback before the receiver gets it", async () => {
    const { handoffs, save } = await collaborating({ files: { "notes.txt": "draft" } });
    const made = await handoffs.create({
      from: "developer",
      to: "tester",
      artifacts: ["notes.txt"],
      checks: { commands: ["cat notes.txt; grep -q final notes.txt"] },
      checkFirst: true,
      fallback: "lead",
    });
    expect(made).toMatchObject({
      to: "lead",
      status: "pending",
      reasons: [expect.stringMatching(/failed\.\s+draft/)],
    });
    await expect(handoffs.accept(made.id, "tester")).rejects.toThrow("is for lead");

    await handoffs.accept(made.id, "lead");
    save({ "notes.txt": "final" });
    const mended = await handoffs.complete(made.id, "lead", { artifacts: ["notes.txt"] });
    expect(mended).toMatchObject({ to: "tester", status: "pending", reasons: [] });
    await handoffs.accept(made.id, "tester");
    expect((await handoffs.complete(made.id, "tester")).status).toBe("completed");
  });
});

describe("to a configured agent", () => {
  const config = { agents: { developer: model } };

  it("says when a name that is taken for a person's is close to the agent's", async () => {
    const { handoffs, reviews, project, notes } = await collaborating({ config });
    const { id } = await handoffs.create({ from: "lead", to: "Developer" });
    await reviews.request({ from: "lead", subject: "It", reviewers: ["devloper", "alice"] });
    const hint = (name) => expect.stringMatching(`"${name}" is not under.*Did you mean "developer"`);
    expect(notes).toEqual([hint("Developer"), hint("devloper")]);
    expect((await project.engine.find(id))?.visit.wait?.why).toEqual(hint("Developer"));
  });

  it("spends nothing until a worker runs, and nothing on what a person has taken", async () => {
    const { handoffs, project, models, save, begin, git } = await collaborating({
      config,
      script: ({ turn, toolResults }) =>
        turn === 0 ? reply(read("spec.md")) : delivering({ "answer.md": toolResults.join() }),
    });
    const taken = await handoffs.create(pair);
    await handoffs.accept(taken.id, "developer");
    const manual = await handoffs.create({ ...pair, manual: true });
    save({ "spec.md": "Say hello." });
    const made = await handoffs.create({ ...pair, artifacts: ["spec.md"], notes: "Follow the spec." });
    save({ "spec.md": null });
    expect([made.status, made.waitsFor, models.requests]).toEqual(["pending", "worker", []]);
    expect(statusOf((await project.engine.find(taken.id))!)).toBe("blocked");

    begin("worker");
    expect(await handoffs.join([made.id])).toMatchObject([
      { status: "completed", deliverables: [{ name: "answer.md" }] },
    ]);
    const out = tempDir();
    await handoffs.save(made.id, out);
    expect(readFileSync(join(out, "answer.md"), "utf8")).toContain("Say hello.");
    expect(models.requests.map(({ prompt }) => prompt)).toEqual(
      Array(2).fill(expect.stringContaining("Follow the spec.")),
    );
    expect((await handoffs.get(manual.id)).status).toBe("pending");
    expect([git("status", "--porcelain"), git("branch")]).toEqual(["", "* main"]);
  });

  it("sends failed checks back to the model, and leaves the work to a person at the limit", async () => {
    const { handoffs, models } = await collaborating({
      config: { ...config, limits: { maxIterations: 2 } },
      script: () =>
        delivering({ "test/add.test.js": testOf("add", "assert.equal(it.add(1, 2), 3); assert.ok(0);") }),
    });
    const { id } = await handoffs.create({ ...pair, checks: { gates: ["test"] } });
    expect(await handoffs.run(id)).toMatchObject({ status: "in_progress", waitsFor: "person" });
    expect(models.requests.map(({ prompt }) => prompt.includes("add.test.js"))).toEqual([false, true]);

    expect((await handoffs.complete(id, "developer", { artifacts: ["test/add.test.js"] })).status).toBe(
      "completed",
    );
  });

  it("refuses a person while a worker is at it, and reports a model that declines", async () => {
    let answer;
    const { handoffs, models } = await collaborating({
      config,
      script: () => new Promise((resolve) => (answer = resolve)),
    });
    const { id } = await handoffs.create(pair);
    const running = handoffs.run(id);
    await until(() => expect(models.requests).toHaveLength(1));
    await expect(handoffs.complete(id, "developer")).rejects.toThrow("A worker has accepted");
    answer(reply(finish({ summary: "Too vague.", declined: true })));
    expect(await running).toMatchObject({ status: "rejected", reasons: ["Too vague."] });
  });

  it("goes on after its worker is killed, without buying a recorded turn again", async () => {
    const { handoffs, models, start } = await collaborating({
      config,
      script: ({ turn }) =>
        turn === 0
          ? reply(write("answer.md", "Hello."))
          : models.requests.length === 2
            ? { fault: "hang" }
            : reply(finish()),
    });
    const { id } = await handoffs.create(pair);
    const doomed = start("handoff", "run", id);
    await until(() => expect(models.requests).toHaveLength(2));
    doomed.child.kill("SIGKILL");
    expect(await handoffs.run(id)).toMatchObject({
      status: "completed",
      deliverables: [{ name: "answer.md" }],
    });
    expect(models.requests.map(({ turn }) => turn)).toEqual([0, 1, 1]);
  });

  it("is carried out by an outside program as by a model", async () => {
    const { handoffs } = await collaborating({
      config: { agents: { developer: { command: "grep -c Requirements > count.txt; echo Counted." } } },
    });
    const { id } = await handoffs.create({ ...pair, requirements: ["Count"] });
    expect(await handoffs.run(id)).toMatchObject({
      status: "completed",
      deliverables: [{ name: "count.txt" }],
    });
  });

  it("stops at its cap, and goes on once that is raised", async () => {
    const { cli, models, save } = await collaborating({
      config: { ...config, limits: { maxCostUsd: 0.000001 } },
      script: () => delivering({ "answer.md": "Hello." }),
    });
    const stopped = await cli("handoff", "create", "--from", "a", "--to", "developer", "--run", "--json");
    expect([stopped.code, stopped.json.waitsFor, models.requests]).toEqual([3, "person", []]);
    save({ "greenbranch.yaml": JSON.stringify(config) });
    const { code, json } = await cli("handoff", "run", stopped.json.id, "--json");
    expect([code, json.status]).toEqual([0, "completed"]);
  });

  it("is left for a person when the worker has no key", async () => {
    const { handoffs } = await collaborating({ config, env: { GOOGLE_API_KEY: "" } });
    const { id } = await handoffs.create(pair);
    expect(await handoffs.run(id)).toMatchObject({
      status: "pending",
      reasons: [expect.stringContaining("GOOGLE_API_KEY")],
    });
    expect(await handoffs.accept(id, "developer")).toMatchObject({ status: "in_progress", reasons: [] });
    expect((await handoffs.complete(id, "developer")).status).toBe("completed");
  });
});
