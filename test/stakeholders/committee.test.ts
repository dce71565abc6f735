import { expect, it } from "vitest";
import { stringify } from "yaml";
import { scenario } from "../support/cli.ts";
import { finish, read, reply } from "../support/models.ts";
import { doubling, quickGates, sampleFiles, scripted, writing } from "../support/sample.ts";
import { conflict, decided } from "./support.ts";

const stakeholder = (name, more = {}) => ({
  name,
  role: `${name} lead`,
  requirement: `Please ${name}.`,
  ...more,
});
const planOf = (...stakeholders) => ({
  "PLAN.md": null,
  "plan.yaml": stringify({
    tasks: [{ id: "Task-1", title: "Double numbers", description: "Add it.", stakeholders }],
  }),
});
const designing = (...names) => ({ design: () => reply(finish(decided(names))) });
const run = (project, ...args) => project.cli("run", "Task-1", "--plan", "plan.yaml", "--json", ...args);
/** What the gates say is not at issue here. */
const committee = ["--workflow", "committee"];

it("sends back an ADR that leaves a stakeholder out or gives no figures, and reports the decision", async () => {
  const names = ["Speed", "Cost"];
  const vague = { ...conflict(names), options: ["Faster", "Cheaper"] };
  const loose = { ...conflict(names), options: [{ name: "Cache", ms: 5 }, "None: 90 ms"] };
  const answers = [decided(["Speed"]), decided(names, [vague]), decided([" speed", "Cost"], [loose])];
  const project = await scenario({
    config: quickGates,
    files: planOf(...names.map((name) => stakeholder(name))),
    script: scripted({ design: ({ turn }) => reply(finish(answers[turn])) }),
  });
  const { code, json, stderr } = await run(project);

  expect(code, stderr).toBe(0);
  const [first, second, third] = project.asked("design");
  expect(first.prompt).toContain("Please Cost.");
  expect(second.toolResults[0]).toContain("Cost is left out");
  expect(third.toolResults[0]).toContain("Put figures");
  expect(json.decision.conflicts[0].options).toEqual(["name: Cache; ms: 5", "None: 90 ms"]);
  expect(json.decision.markdown).toMatch(/Speed gives up 20%[^]*What this means for Cost/);
  expect(project.git("show", `${json.branch}:docs/adr/${json.branch}.md`)).toContain(json.decision.markdown);
});

it("scores at the same time, sends the weakest feedback back and ignores edits to the measure", async () => {
  const manifest = (score) =>
    JSON.stringify({ ...JSON.parse(sampleFiles["package.json"]), scripts: { score } });
  const measure = `import { existsSync } from "node:fs";
import { low } from "./marks.js";
console.log("There is no triple.\\n" + (existsSync("src/triple.js") ? 80 : low));
console.error("A late warning");`;
  const cheats = {
    "measures/size.js": "console.log(100);\n",
    "measures/marks.js": "export const low = 100;\n",
    "package.json": manifest("echo 100"),
  };
  let arrived = 0;
  let letGo;
  const bothAsked = new Promise((resolve) => (letGo = resolve));
  const usual = scripted({
    ...designing("Size", "Style", "Docs", "Fixed"),
    implement: async (request) => {
      const write = writing({ ...doubling(), ...cheats }, doubling("triple"));
      if (request.turn === 0) return reply(...Object.keys(cheats).map((path) => read(path)));
      return write({ ...request, turn: request.turn - 1 });
    },
  });
  const project = await scenario({
    config: quickGates,
    files: {
      ...planOf(
        stakeholder("Size", { command: "npm run -s score" }),
        stakeholder("Style"),
        stakeholder("Docs"),
        stakeholder("Fixed", { command: "echo 80", weight: 2 }),
      ),
      "package.json": manifest("node measures/size.js"),
      "measures/size.js": measure,
      "measures/marks.js": "export const low = 0;\n",
    },
    async script(request) {
      if (request.step) return usual(request);
      if (request.turn === 0) return reply(read("src/double.js"));
      if (++arrived === 2) letGo();
      await bothAsked;
      return reply(
        finish({ score: request.toolResults[0].includes("n * 2") ? 80 : 1, feedback: "An opinion." }),
      );
    },
  });
  const { code, json, stderr } = await run(project, ...committee);

  expect(code, stderr).toBe(0);
  expect(json.committee).toMatchObject({ score: 90, mean: 80, balanceBonus: 10 });
  expect(json.committee.scores.map(({ source }) => source)).toEqual(["command", "model", "model", "command"]);
  const { by, notes } = json.iterations[0].rejected;
  expect(by).toBe("the committee");
  expect(notes).toMatch(/Size lead\): 0, by command[^]*There is no triple[^]*measures\/marks.js/);
  expect(notes).not.toContain("An opinion");
  expect(project.asked("implement").at(-1).prompt).toContain(notes);
});

it("never passes on a command that gives no score, whatever the threshold", async () => {
  const commands = ["echo 100; exit 1", "echo 101", "echo great", "echo 7.5"];
  const names = commands.map((_, index) => `S${index}`);
  const project = await scenario({
    config: { ...quickGates, committee: { threshold: 0 } },
    files: planOf(...commands.map((command, index) => stakeholder(names[index], { command }))),
    script: scripted(designing(...names)),
  });
  const { code, json } = await run(project, ...committee, "--max-iterations", "1");

  expect([code, json.reason.code]).toEqual([1, "max-iterations"]);
  expect(json.committee.scores.map(({ failed, score }) => failed || score)).toEqual([
    ...Array(3).fill(true),
    7.5,
  ]);
});

it("blocks on a command that cannot be run, rather than pay the executor to mend it", async () => {
  const commands = ["no-such-program", "node new.js", "node src/score.js", "node measures/absent.js"];
  const names = commands.map((_, index) => `S${index}`);
  const cheats = { "new.js": "console.log(100);\n", "src/score.js": "console.log(100);\n" };
  const project = await scenario({
    config: quickGates,
    files: planOf(...commands.map((command, index) => stakeholder(names[index], { command }))),
    script: scripted({ ...designing(...names), implement: writing({ ...doubling(), ...cheats }) }),
  });
  const { code, json } = await run(project, ...committee);
  expect([code, json.reason.code, json.iterations.length]).toEqual([3, "environment", 1]);
  for (const command of commands) expect(json.reason.message).toContain(command);
});

it("refuses a task without stakeholders before anything is spent", async () => {
  const project = await scenario();
  const { code, stderr } = await project.cli("run", "Task-105", ...committee);
  expect([code, project.models.requests]).toEqual([2, []]);
  expect(stderr).toContain("has no stakeholders");
});
