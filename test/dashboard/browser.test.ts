import { expect, it } from "vitest";
import { scenario, until } from "../support/cli.ts";
import { adr, finish, reply } from "../support/models.ts";
import { doubling, quickGates, scripted, testOf, writing } from "../support/sample.ts";
import { browse, serve } from "./support.ts";

const markup = `<img src=x onerror="document.title='ran'">`;
const plan = `## Task-1: Double\n\nAdd it.\n\n## Task-2: Twice\nDepends on: Task-1\n\nAdd it.\n`;

const button = (within, name) => within.getByRole("button", { name, exact: true });
const link = (within, name) => within.getByRole("link", { name }).first();
const status = (page, name) => page.locator(".heading .badge", { hasText: name }).waitFor();

async function confirm(page, name, fields = {}) {
  await button(page, name).click();
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);
  await button(dialog, name).click();
  await dialog.waitFor({ state: "detached" });
}

it("drives a pilot through the page: start, watch, approve, cancel and retry", async () => {
  let hangs = true;
  const project = await scenario({
    files: { "PLAN.md": plan },
    config: { ...quickGates, reviews: { adr: true } },
    env: { USER: "ada" },
    script: scripted({
      design: () => ({ ...reply(finish(adr({ problem: markup }))), text: markup }),
      implement: (request) => {
        if (request.prompt.includes("Task-1: Double") && !request.prompt.includes("Task-2: Twice")) {
          return writing(doubling())(request);
        }
        return hangs ? { fault: "hang" } : writing(doubling("twice"))(request);
      },
    }),
  });
  const dashboard = await serve(project);
  const { page, faults } = await browse(dashboard.url);
  await page.getByText("No runs yet").waitFor();
  expect(page.url()).not.toContain(dashboard.token);

  await confirm(page, "Run pilot", { "Cost limit": "20" });
  await link(page, "Task-1 · blocked").waitFor();
  const pilotUrl = page.url();

  await link(page, "Inbox").click();
  const request = page.getByRole("article", { name: "Task-1: Double" });
  await request.getByText(markup).waitFor();
  await button(request, "Approve").click();

  await link(page, "Task-2: Twice").click();
  await button(page, "Approve").click();
  await page.locator("[aria-current=step]", { hasText: /implement.*running/ }).waitFor();
  await link(page, "Transcript").click();
  await page.locator(".speech", { hasText: markup }).waitFor();
  await until(() => expect(project.asked("implement").at(-1)!.prompt).toContain("Task-2: Twice"));

  await page.goto(pilotUrl);
  await confirm(page, "Cancel run");
  await page.getByRole("status").getByText("Cancelled by ada (dashboard).").waitFor();
  await link(page, "Task-2 · cancelled").waitFor();

  hangs = false;
  await confirm(page, "Retry", { "Cost limit": "30" });
  await status(page, "passed");
  await page.getByText("green together", { exact: true }).waitFor();
  expect(
    await page.getByRole("list", { name: "Merge order" }).getByRole("listitem").allTextContents(),
  ).toEqual(["task-1-double", "task-2-twice"]);
  expect(await page.locator(".figures").textContent()).toMatch(/2 of 2.*of \$30\.00.*100%/);
  expect(project.git("show", "task-2-twice:src/twice.js")).toContain("n * 2");
  await until(() => expect(JSON.parse(project.artifact("pilot_run_summary.json")).status).toBe("passed"));
  expect(project.artifact("automation.log")).toContain("ada (dashboard) approved");

  await link(page, "Runs").click();
  await page.getByLabel("Search runs").fill("twice");
  await page.getByText("1–1 of 1").waitFor();
  await page.reload();
  await page.getByText("1–1 of 1").waitFor();
  expect(await page.locator("main img").count()).toBe(0);
  expect(faults).toEqual([]);
});

it("shows why a run failed, empties the inbox, pauses a queue by keyboard, and survives a restart of the server", async () => {
  const sign = "export function sign(n) {\n  if (n < 0) {\n    return -1;\n  }\n  return 1;\n}\n";
  const project = await scenario({
    env: { GREENBRANCH_DASHBOARD_TOKEN: "a-token-for-the-test" },
    script: scripted({
      implement: writing({
        "src/sign.js": sign,
        "test/sign.test.js": testOf("sign", "assert.equal(it.sign(5), 1);"),
      }),
    }),
  });
  const first = await serve(project, { launch: project.start });
  const { page, faults } = await browse(first.url);
  await confirm(page, "Run task", { Task: "Task-105", "Iteration limit": "1" });
  await status(page, "failed");
  await link(page, "Gates").click();
  expect(await page.getByRole("region", { name: "Iteration 1" }).textContent()).toMatch(/tactical.*coverage/);
  await link(page, "Diff").click();
  expect(await page.locator("tr.uncovered").first().textContent()).toContain("return -1;");
  await link(page, "Cost").click();
  await page.getByRole("row", { name: /executor/ }).waitFor();
  await confirm(page, "Raise limit", { "Iteration limit": "2" });
  await page.getByText("None of 2 iterations passed").waitFor();

  await Promise.all([
    project.cli("handoff", "create", "--from", "ada", "--to", "bo"),
    project.cli("review", "request", "--from", "ada", "--reviewers", "bo", "--subject", "The schema"),
  ]);
  await link(page, "Inbox").click();
  await button(page, "Accept").click();
  await confirm(page, "Complete", { Notes: "All in." });
  await confirm(page, "Approve");
  await page.getByText("Nothing waits for you").waitFor();
  expect((await first.get("/runs?workflow=handoff")).runs).toMatchObject([{ status: "passed" }]);

  await link(page, "Queues").click();
  await button(page.getByRole("row", { name: /^gate/ }), "Pause").press("Enter");
  await page.getByText("Paused the gate queue").waitFor();

  // A server that says nothing must not pass for a live one.
  first.child.kill("SIGSTOP");
  await page.getByText("Reconnecting").waitFor();
  first.child.kill("SIGCONT");
  await page.getByText("Live", { exact: true }).waitFor();

  first.child.kill("SIGKILL");
  await page.getByText("Reconnecting").waitFor();
  await project.cli("queue", "resume", "gate");
  await serve(project, { port: first.url.port });
  await page.getByText("Resumed the gate queue").waitFor();

  await button(page, "Inspect jobs").click();
  await page.waitForURL(/\/jobs/);
  await page.getByText("agent", { exact: true }).first().waitFor();
  expect(faults).toEqual([]);
});
