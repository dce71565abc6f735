import { join } from "node:path";
import { Redis } from "ioredis";
import { expect, it } from "vitest";
import { scenario } from "../support/cli.ts";
import {
  everyTurn,
  expectWhole,
  hangingGate,
  holding,
  isSecondEdit,
  killed,
  steady,
  together,
  turnsAsked,
  untilNoProcess,
  withSecondEditTwice,
} from "../support/faults.ts";
import { writeFiles } from "../support/repo.ts";
import { quickGates } from "../support/sample.ts";

const command = ["run", "Task-105", "--json"];
const status = async (project) => (await project.cli("status", "Task-105", "--json")).json;

/** A run whose executor waits for the answer to its second turn. */
async function inModelCall(how: "start" | "begin" = "start") {
  const call = holding(steady, isSecondEdit);
  const project = await scenario({ script: call.script, config: quickGates });
  const running = project[how](...command);
  await call.reached;
  return { project, running, answer: call.release };
}

async function killPrivateRedis({ env }) {
  const redis = new Redis({ path: join(env.GREENBRANCH_HOME, "redis/redis.sock") });
  const pid = Number(/process_id:(\d+)/.exec(await redis.info("server"))![1]);
  redis.disconnect();
  process.kill(pid, "SIGKILL");
}

it("continues an interrupted run when the command is repeated", () =>
  together({
    "Ctrl-C": async () => {
      const { project, running } = await inModelCall();
      running.child.kill("SIGINT");
      const { code, stderr } = await running.exited;
      expect([code, stderr]).toEqual([130, expect.stringContaining("To continue: greenbranch run Task-105")]);
      expect((await status(project)).status).toBe("queued");
      await untilNoProcess(project);
      expectWhole(project, (await project.cli(...command)).json);
      expect(turnsAsked(project)).toEqual(withSecondEditTwice);
    },

    "kill -9 of the command and of Redis, then a new plan and config": async () => {
      const { project, running } = await inModelCall();
      running.child.kill("SIGSTOP");
      await killPrivateRedis(project);
      await killed(running);
      project.commit({
        "PLAN.md": "## Task-105: Double numbers\n\nSomething else.\n",
        "greenbranch.yaml": "gates: { test: exit 1 }\n",
      });
      const { json, stderr } = await project.cli(...command);
      expectWhole(project, json);
      expect(stderr).toContain("has changed in the plan");
      expect(turnsAsked(project)).toEqual(withSecondEditTwice);
      expect(project.asked("review")[0].prompt).toContain("double(2) is 4");
    },

    "kill -9 of Redis alone": async () => {
      const { project, running, answer } = await inModelCall();
      await killPrivateRedis(project);
      answer();
      expectWhole(project, (await running.exited).json);
      expect(turnsAsked(project)).toEqual(everyTurn);
      await untilNoProcess(project);
    },

    "two identical commands at once": async () => {
      const project = await scenario({ script: steady, config: quickGates });
      const [one, other] = await Promise.all([1, 2].map(() => project.start(...command).exited));
      expectWhole(project, one.json);
      expect([other.json, turnsAsked(project)]).toEqual([one.json, everyTurn]);
    },
  }));

it("obeys the control commands", () =>
  together({
    "pause keeps the reply in flight, and resume leaves no process": async () => {
      const { project, running, answer } = await inModelCall("begin");
      await project.cli("pause", "Task-105");
      answer();
      expect(await running.exited).toMatchObject({ code: 3, json: { status: "paused" } });
      expect(turnsAsked(project)).toEqual(everyTurn.slice(0, 3));
      await project.cli("resume", "Task-105");
      await untilNoProcess(project);
      expectWhole(project, JSON.parse(project.artifact("task_105_result.json")));
      expect(turnsAsked(project)).toEqual(everyTurn);
    },

    "stop ends a detached run's gate, even if the config has since been broken": async () => {
      const gate = hangingGate();
      const project = await scenario({ script: steady, config: { ...gate.config, project: "shop" } });
      const { runId } = (await project.cli(...command, "--detach")).json;
      await gate.reached(project);
      writeFiles(project.root, { "greenbranch.yaml": "project: shop\ngates: [\n" });
      expect((await project.cli("stop", "--json")).json.stopped).toEqual([runId]);
      project.git("restore", "greenbranch.yaml");
      await untilNoProcess(project);
      expectWhole(project, (await project.cli(...command)).json);
      expect(turnsAsked(project)).toEqual(everyTurn);
    },

    "cancel ends a call, and --retry goes on from it": async () => {
      const { project, running } = await inModelCall("begin");
      await project.cli("cancel", "Task-105");
      expect(await running.exited).toMatchObject({ code: 1, json: { status: "cancelled" } });
      expectWhole(project, (await project.cli(...command, "--retry")).json);
      expect(turnsAsked(project)).toEqual(withSecondEditTwice);
    },

    "--fresh replaces a run that is under way": async () => {
      const { project, running } = await inModelCall("begin");
      const { json } = await project.cli(...command, "--fresh");
      expectWhole(project, json);
      expect(json.branch).toBe("task-105-double-numbers-2");
      expect((await running.exited).json.status).toBe("cancelled");
      expect(JSON.parse(project.artifact("task_105_result.json"))).toEqual(json);
    },
  }));
