import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scenario, runCli } from "../support/cli.ts";
import { createRepo, writeFiles } from "../support/repo.ts";
import { doubling, quickGates, sampleFiles, scripted, testOf, writing } from "../support/sample.ts";

const under = (folder, files) =>
  Object.fromEntries(Object.entries<string>(files).map(([path, text]) => [`${folder}/${path}`, text]));

it("changes nothing of the user's in a dirty checkout, and leaves their branch of the same name alone", async () => {
  const project = await scenario({ repo: { branch: "trunk", name: "my project" } });
  const { git, root } = project;
  git("branch", "task-105-double-numbers");
  writeFiles(root, { "src/add.js": "stashed\n" });
  git("stash");
  writeFiles(root, { "src/add.js": "staged, and broken\n" });
  git("add", "src/add.js");
  writeFiles(root, { "src/add.js": "unstaged, and broken\n", "artifacts/mine.txt": "mine\n" });
  const theirs = () => [
    git("status", "--porcelain", "--branch", "--untracked-files=all"),
    git("diff"),
    git("diff", "--cached"),
    git("stash", "list"),
    git("rev-parse", "trunk", "task-105-double-numbers"),
    readFileSync(join(root, ".git/config"), "utf8"),
  ];
  const before = theirs();

  const { json, stderr } = await runCli(["run", "105", "--json"], {
    cwd: join(root, "src"),
    env: project.env,
  });
  expect(json, stderr).toMatchObject({ status: "passed", branch: "task-105-double-numbers-2" });
  expect(stderr).toContain("Uncommitted changes are left out");
  expect(theirs()).toEqual(before);
  expect(git("show", `${json.branch}:src/add.js`)).toBe(sampleFiles["src/add.js"].trim());
});

it("gates a sub-project whose tests use a submodule", async () => {
  const library = createRepo({ "two.mjs": "export const two = 2;\n" });
  const files = {
    ...doubling("double", "n * 3"),
    "test/two.test.js": `import "../../../vendor/two.mjs";\n${testOf("add", "assert.ok(it.add);")}`,
  };
  const project = await scenario({
    files: {
      ...under("apps/web", { ...sampleFiles, "PLAN.md": "" }),
      "src/add.js": "broken outside the sub-project",
    },
    config: { directory: "apps/web", plan: "PLAN.md" },
    script: scripted({ implement: writing(under("apps/web", files), under("apps/web", doubling())) }),
  });
  project.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor");
  project.commit({});

  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  expect(json.status, stderr).toBe("passed");
  expect(json.iterations[0].gates[1].diagnostics).toMatchObject([{ file: "apps/web/test/double.test.js" }]);
  expect(project.git("rev-parse", `${json.branch}:vendor`)).toBe(library.git("rev-parse", "HEAD"));
});

it("keeps the runs of two repositories apart in one home", async () => {
  const first = await scenario({ config: quickGates });
  const second = await scenario({
    config: quickGates,
    env: { GREENBRANCH_HOME: first.env.GREENBRANCH_HOME },
    script: scripted({ implement: writing(doubling("twice")) }),
  });
  const results = await Promise.all(
    [first, second].map((project) => project.cli("run", "Task-105", "--json")),
  );
  expect(results.map(({ code }) => code)).toEqual([0, 0]);
  const added = ({ git }) => git("diff", "--name-only", "main", "task-105-double-numbers", "--", "src");
  expect([added(first), added(second)]).toEqual(["src/double.js", "src/twice.js"]);
  expect((await first.cli("status", "--json")).json.runs).toHaveLength(1);
});
