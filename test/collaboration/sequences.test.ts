import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { followRun } from "../../src/client/follow.ts";
import { submitTask } from "../../src/client/submit.ts";
import { loadSequence, sequence } from "../../src/index.ts";
import { until } from "../support/cli.ts";
import { call, finish, reply, run } from "../support/models.ts";
import { tempDir, writeFiles } from "../support/repo.ts";
import { doubling, sampleFiles } from "../support/sample.ts";
import { collaborating, delivering, meeting, model, roleOf } from "./support.ts";

describe("loading", () => {
  const load = (text) => {
    const folder = tempDir();
    writeFiles(folder, { "s.yaml": text });
    return loadSequence(join(folder, "s.yaml"));
  };

  it.each([
    [
      "{agent: b, requires: [desing.md]}",
      /s\.yaml:4: .*desing\.md, which no stage creates\. Did you mean "design\.md"\?/,
    ],
    ["{agent: b, creates: ./design.md}", "which a creates too"],
    ["{agent: a}", "a second stage named a"],
    [
      "{agent: b, requires: c.md, creates: b.md}\n  - {agent: c, requires: b.md, creates: c.md}",
      "wait for its own work",
    ],
    ["{agent: b, creates: ../up.md}", "must be the relative path"],
    ["{agent: b, require: design.md}", 'Did you mean "requires"?'],
  ])("refuses %s", async (stage, cause) => {
    await expect(
      load(`name: s\nagents:\n  - {agent: a, creates: design.md}\n  - ${stage}\n`),
    ).rejects.toThrow(cause);
  });

  it("checks in code whether two agents are compatible", () => {
    const analyst = { agent: "analyst", creates: ["requirements.md"], transforms: ["business-requirements"] };
    const pair = (requires) => () =>
      sequence({ name: "Pair", agents: [analyst, { agent: "developer", requires }] });
    expect(pair(["requirements.md"])().name).toBe("Pair");
    expect(pair(["technical-design.md"])).toThrow("no stage creates");
  });
});

describe("on files", () => {
  const diamond = sequence({
    name: "diamond",
    agents: [
      { agent: "pm", requires: ["api.md", "screens.md"], creates: "verdict.md" },
      { agent: "analyst", creates: "requirements.md" },
      { agent: "architect", requires: "requirements.md", creates: "api.md" },
      { agent: "designer", requires: "requirements.md", creates: "screens.md" },
    ],
  });
  const config = { agents: { analyst: model, architect: model, designer: model } };
  const promised = { analyst: "requirements.md", architect: "api.md", designer: "screens.md" };

  it("runs independent stages at once, and joins them for a person", async () => {
    const bothAtWork = meeting(2);
    const script = async (request) => {
      if (roleOf(request) !== "analyst") await bothAtWork();
      return delivering({ [promised[roleOf(request)!]]: "Done." });
    };
    const { project, handoffs, save } = await collaborating({ config, script }, [diamond]);
    const started = await project.engine.start(diamond, {});
    expect((await followRun(project, started)).result).toMatchObject({
      status: "blocked",
      usage: { modelCalls: 3 },
    });

    const [handoff] = await handoffs.waiting();
    expect(handoff).toMatchObject({ to: "pm", artifacts: [{ name: "api.md" }, { name: "screens.md" }] });
    await handoffs.accept(handoff.id, "pm");
    save({ "verdict.md": "Go." });
    await handoffs.complete(handoff.id, "pm", { artifacts: ["verdict.md"] });
    expect((await project.engine.find(started.id))?.ending?.status).toBe("passed");
  });

  it("fails a stage that breaks its promise, and repeats only that stage on a retry", async () => {
    let forgetful = true;
    const script = (request) =>
      delivering(
        forgetful && roleOf(request) === "designer" ? {} : { [promised[roleOf(request)!]]: "Done." },
      );
    const { project, models } = await collaborating({ config, script }, [diamond]);
    const started = await project.engine.start(diamond, {});
    expect((await followRun(project, started)).result).toMatchObject({
      status: "failed",
      reason: { message: "designer did not create screens.md." },
    });
    forgetful = false;
    const { result } = await followRun(project, await project.engine.retry(started.id, "ada"));
    expect([result.reason?.code, models.requests.slice(3).map(roleOf)]).toEqual(["handoff", ["designer"]]);
  });

  it("goes on in the background once a person has done their stage", async () => {
    const agents = [
      { agent: "pm", creates: "PLAN.md" },
      { agent: "analyst", requires: "PLAN.md", creates: "requirements.md" },
    ];
    const { cli, project, handoffs } = await collaborating({
      config: { ...config, workflows: ["flow.yaml"] },
      files: { "flow.yaml": JSON.stringify({ name: "Feature Development", agents }) },
      script: () => delivering({ "requirements.md": "Done." }),
    });
    const { code, json } = await cli("run", "--workflow", "Feature Development", "--input", "{}", "--json");
    expect(code).toBe(3);
    const [{ id }] = await handoffs.waiting();
    await handoffs.accept(id, "pm");
    await cli("handoff", "complete", id, "--agent", "pm", "--artifacts", "PLAN.md");
    expect((await project.engine.settled(json.runId)).ending?.status).toBe("passed");
    await until(async () => expect(await project.engine.workers()).toEqual([]));
  });

  it("runs the example data pipeline in a project without gates", async () => {
    const example = (path) =>
      readFileSync(new URL(`../../examples/data-pipeline/${path}`, import.meta.url), "utf8");
    const fit = `NR > 1 { n++; x += $1; y += $2; xx += $1 * $1; xy += $1 * $2 }
      END { m = (n * xy - x * y) / (n * xx - x * x); print "[" m "," (y - m * x) / n "]" }`;
    const commands = {
      wrangler: "grep -v -e '^,' -e ',$' data/flats.csv | uniq > clean.csv",
      scientist: "ls > findings.md",
      modeller: `awk -F, '${fit}' clean.csv > model.json`,
    };
    const { cli, git } = await collaborating({
      files: Object.fromEntries([
        ...Object.keys(sampleFiles).map((path) => [path, null]),
        ...["greenbranch.yaml", "pipeline.yaml", "data/flats.csv"].map((path) => [path, example(path)]),
      ]),
      script: (request) => reply(run(commands[roleOf(request)!]), finish()),
    });
    const { json, stderr } = await cli("run", "--workflow", "pipeline", "--input", "{}", "--json");
    expect(json, stderr).toMatchObject({ status: "passed", branch: null, budget: { maxCostUsd: 2 } });
    const { files } = (await cli("handoff", "files", json.runId, "--out", tempDir(), "--json")).json;
    expect(files.map((path) => readFileSync(path, "utf8"))).toEqual([
      "size,price\n40,130\n60,190\n80,250\n100,310\n",
      "clean.csv\nfindings.md\n",
      "[3,10]\n",
    ]);
    expect([git("branch"), git("status", "--porcelain")]).toEqual(["* main", ""]);
  });
});

describe("the team", () => {
  /** Each stage writes its paper. The developer also writes `code`, and the repair `mended`. */
  const team = (code, mended) => (request) => {
    const paper = /at exactly these paths\n\n- (\S+)/.exec(request.prompt)?.[1];
    if (!paper) return delivering(mended);
    if (paper.includes("test-report") && request.turn === 0) return reply(call("list_files"));
    return delivering({ [paper]: "Notes.", ...(paper.includes("implementation") && code) });
  };

  it("takes a task through four roles and a repair to a green branch without its papers", async () => {
    const { cli, git, models } = await collaborating({
      config: { agents: { tester: "openai/gpt-6.2-sol" } },
      script: team(doubling("double", "n * 3"), doubling()),
    });
    const { json, stderr } = await cli("run", "Task-105", "--workflow", "team", "--json");
    expect(json, stderr).toMatchObject({
      status: "passed",
      iterations: [{ passed: false }, { passed: true }],
      usage: { modelCalls: models.requests.length },
    });
    expect(models.requests.map(roleOf)).toEqual([
      "architect",
      "architect",
      "executor",
      "tester",
      "tester",
      undefined,
    ]);
    expect(models.requests.filter(({ prompt }) => !prompt.startsWith("Task-105: Double numbers"))).toEqual(
      [],
    );
    expect(models.requests[4].toolResults.join()).toContain("double.js");
    expect(git("diff", "--name-only", "main", json.branch)).toBe("src/double.js\ntest/double.test.js");
  });

  it.each([
    ["max-iterations", doubling("double", "n * 3")],
    ["no-change", {}],
  ])("fails with %s, whatever its agents say", async (code, files) => {
    const { project } = await collaborating({ script: team(files, files) });
    const started = await submitTask(project, "Task-105", {
      workflow: "team",
      overrides: { maxIterations: 1 },
    });
    expect((await followRun(project, started)).result).toMatchObject({ status: "failed", reason: { code } });
  });
});
