import { describe, expect, it } from "vitest";
import { scenario } from "../support/cli.ts";
import { adr, finish, reply, verdict } from "../support/models.ts";
import { doubling, iterationOf, quickGates, scripted, writing } from "../support/sample.ts";

const run = (project, ...flags) => project.cli("run", "Task-105", "--json", ...flags);
const designs = (fields) => () => reply(finish(adr(fields)));
const alwaysWrong = (request) => writing(doubling("double", `n * ${iterationOf(request) + 2}`))(request);

describe("design", () => {
  it("shows the architect the task, the project's rules and its gates", async () => {
    const project = await scenario({
      files: { "AGENTS.md": "Never use classes.\n", "CLAUDE.md": "Prefer arrow functions.\n" },
      script: scripted({ design: designs({ confidence: 0.29, problem: "Double what?" }) }),
    });
    const { code, json } = await run(project);
    const [{ prompt, system }] = project.asked("design");
    expect(prompt).toMatch(/^Task-105: Double numbers\n[^]*double\(2\) is 4/);
    for (const text of ["Never use classes.", "Prefer arrow functions.", "sh lint.sh", "no network"]) {
      expect(system).toContain(text);
    }

    expect([code, json.status, json.reason.code, json.commit]).toEqual([
      3,
      "blocked",
      "low-confidence",
      null,
    ]);
    expect(project.asked("implement")).toEqual([]);
    expect(project.git("branch", "--format=%(refname:short)")).toBe("main");
    expect(project.artifact("task_105_adr.md")).toContain("Double what?");
  });

  it("gives one provider both roles when only its key is set, and takes a sentence as a task", async () => {
    const project = await scenario({
      config: quickGates,
      env: { GOOGLE_API_KEY: "", OPENAI_API_KEY: "" },
      files: { "PLAN.md": null },
    });
    const { code, stdout, stderr } = await project.cli("run", "Add a function that doubles $(touch pwned)");
    expect(code, stdout + stderr).toBe(0);
    expect(stderr).toContain("anthropic/claude-opus-5-5 takes both roles");
    expect(new Set(project.models.requests.map(({ provider }) => provider))).toEqual(new Set(["anthropic"]));
    expect(stdout).toMatch(
      /Branch task-\w{6}-add-a-function[^]*src\/double\.js +\+1 -0[^]*Next: git diff main\.\.\./,
    );
    expect(stdout + stderr).not.toContain("\u001b");
    expect(project.git("status", "--porcelain")).toBe("");
  });
});

describe("repairs", () => {
  it("lets the fixer mend a trivial failure, in the same iteration and with no model", async () => {
    const files = { ...doubling(), "src/double.js": "export const double = (n) => n * 2;  \n" };
    const project = await scenario({ script: scripted({ implement: writing(files) }) });
    const { json } = await run(project);
    expect(json).toMatchObject({
      status: "passed",
      iterations: [{ passed: true }],
      usage: { modelCalls: 4 },
    });
    expect(project.git("grep", "-c", "2;$", json.branch, "--", "src/double.js")).toMatch(/:1$/);
  });

  it("asks the architect when a failure survives a repair, and redesigns if it says so", async () => {
    const wrong = doubling("double", "n * 3");
    const project = await scenario({
      script: scripted({
        design: ({ prompt }) =>
          reply(finish(adr({ solution: prompt.includes("cannot pass") ? "Add it twice." : "Multiply." }))),
        implement: writing(wrong, wrong, doubling()),
        triage: () => reply(finish({ class: "strategic", advice: "Multiplying is hopeless." })),
      }),
    });
    const { json } = await run(project);
    expect(json.iterations.map((iteration) => iteration.class)).toEqual(["tactical", "tactical", null]);
    expect(project.asked("triage")).toHaveLength(1);
    expect(project.asked("design")[1].prompt).toContain("Multiplying is hopeless.");
    expect(project.asked("implement")[2].prompt).toContain("test/double.test.js");
    expect(project.git("show", `${json.branch}:docs/adr/${json.branch}.md`)).toContain("Add it twice.");
  });

  it("sends a rejected review back, and never takes an unreadable one for approval", async () => {
    let reviews = 0;
    const project = await scenario({
      config: quickGates,
      script: scripted({
        review: ({ turn }) =>
          turn === 0 && ++reviews === 1
            ? reply(finish(verdict({ approval: false, feedback: "Name it twice." })))
            : reply(finish({ approval: "looks good" })),
      }),
    });
    const { code, json } = await run(project);
    expect(project.asked("implement").at(-1)!.prompt).toContain("Name it twice.");
    expect([code, json.success]).toEqual([1, false]);
    expect(json.iterations).toMatchObject([
      { passed: true, rejected: { notes: "Name it twice." } },
      { passed: true },
    ]);
  });

  it("shows the reviewer source that looks binary or like a lock file, and says when the branch has changed since", async () => {
    const files = { ...doubling("double", "n * 2 /* \0 */"), "file-lock.txt": "Held by one.\n" };
    const project = await scenario({
      config: quickGates,
      script: scripted({ implement: writing(files) }),
      files: { docs: "Not a folder." },
    });
    const { json } = await run(project);
    expect(project.git("show", `${json.branch}:docs`)).toBe("Not a folder.");
    expect(project.asked("review")[0].prompt).toMatch(/\+Held by one[^]*n \* 2 \/\* ␀/);

    project.git("branch", "--force", json.branch, "main");
    expect((await run(project)).stderr).toContain("has not been gated");
    project.git("branch", "-D", json.branch);
    expect((await run(project)).stderr).toContain(`git branch ${json.branch} ${json.commit}`);
  });

  it("fails an empty change, which a retry hands back to the executor or starts again from new words", async () => {
    const implement = (request) => writing(request.prompt.includes("Reworded") ? doubling() : {})(request);
    const project = await scenario({ config: quickGates, script: scripted({ implement }) });
    const first = await run(project);
    expect([first.code, first.json.reason.code, project.asked("review")]).toEqual([1, "no-change", []]);
    expect((await run(project, "--retry")).code).toBe(1);
    expect(project.asked("implement").at(-1)!.prompt).toContain("No file was changed");

    const base = project.commit({ "PLAN.md": "## Task-105: Double numbers\n\nReworded.\n" });
    const { json } = await run(project, "--retry");
    expect([json.status, json.iterations.length, json.branch]).toEqual(["passed", 1, first.json.branch]);
    expect(project.git("rev-parse", `${json.branch}^`)).toBe(base);
    expect((await run(project, "--plan", "misspelt.md")).code).toBe(2);
  });
});

describe("limits", () => {
  const oneTest = {
    ...quickGates,
    gates: { test: "test ! -f test/double.test.js || node test/double.test.js" },
  };

  it("stops at the complexity's limit, keeps the branch, and passes on the last iteration of a higher one", async () => {
    const implement = (request) => (iterationOf(request) < 4 ? alwaysWrong : writing(doubling()))(request);
    const project = await scenario({
      config: oneTest,
      script: scripted({ design: designs({ complexity: "low" }), implement }),
    });
    const { code, json } = await run(project);
    expect([code, json.reason.code, json.maxIterations, json.iterations.length]).toEqual([
      1,
      "max-iterations",
      3,
      3,
    ]);
    expect(project.git("show", `${json.branch}:src/double.js`)).toContain("n * 5");

    const retried = await run(project, "--retry", "--max-iterations", "4");
    expect([retried.code, retried.json.iterations.length, project.asked("design").length]).toEqual([0, 4, 1]);
  });

  it("ends after five iterations without progress, whatever the limit", async () => {
    const project = await scenario({ config: oneTest, script: scripted({ implement: alwaysWrong }) });
    const { json } = await run(project, "--max-iterations", "20");
    expect([json.reason.code, json.iterations.length]).toEqual(["no-progress", 6]);
  });
});
