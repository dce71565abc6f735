import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { Redis } from "ioredis";
import { expect, it, onTestFinished } from "vitest";
import { scenario, startCli, until } from "../support/cli.ts";
import {
  everyTurn,
  expectWhole,
  hangingGate,
  holding,
  isSecondEdit,
  killed,
  processesOf,
  sharedRedis,
  steady,
  together,
  type Tripwire,
  tripwire,
  turnsAsked,
  untilNoProcess,
  withSecondEditTwice,
  untilReady,
} from "../support/faults.ts";
import { rateLimit, reply, write } from "../support/models.ts";
import { quickGates } from "../support/sample.ts";

const command = ["run", "Task-105", "--json"];
const journalWrite = '"write":"';

function adminOf({ url }) {
  const admin = new Redis(url);
  onTestFinished(() => admin.disconnect());
  return admin.on("error", () => {});
}

async function journalOf(admin: Redis) {
  const [key] = await admin.keys("*:journal:task-105-*");
  return (await admin.lrange(key, 0, -1)).map((line) => JSON.parse(line));
}

it("goes on after kill -9 at any write, with every repository on one Redis", async () => {
  const redis = await sharedRedis();
  const killedAt = (point: Tripwire) => async () => {
    const project = await scenario({ script: steady, config: quickGates, env: redis.env });
    const { url, tripped } = await tripwire(redis.url, point);
    const first = startCli(command, {
      cwd: project.root,
      env: { ...project.env, GREENBRANCH_REDIS_URL: url },
    });
    await Promise.race([tripped, first.exited.then(() => expect.fail("The run ended before that write."))]);
    await killed(first);
    const recorded = (await project.cli("status", "Task-105", "--json")).json.usage.modelCalls;

    const { json } = await project.cli(...command);
    expectWhole(project, json);
    expect(turnsAsked(project).slice(0, recorded)).toEqual(everyTurn.slice(0, recorded));
    expect([everyTurn, everyTurn.toSpliced(recorded, 0, everyTurn[recorded])]).toContainEqual(
      turnsAsked(project),
    );
    expect(json.usage.modelCalls).toBe(everyTurn.length);
    await untilNoProcess(project);
  };
  const anywhere = fc.record({ nth: fc.integer({ min: 2, max: 35 }), delivered: fc.boolean() });
  const seeded = await fc.sample(fc.noBias(anywhere), {
    seed: Number(process.env.CRASH_SEED ?? 1),
    numRuns: 2,
  });

  await together({
    "between a reply and its tools": killedAt({ text: '"agent.reply"', nth: 3, delivered: true }),
    "between a tool and its record": killedAt({ text: '"agent.tools"', nth: 3, delivered: false }),
    "between a git commit and its record": killedAt({ text: '"name":"head"', delivered: false }),
    "between the journal's commit and the enqueue": killedAt({
      text: '"step":"gate","queue"',
      delivered: true,
    }),
    "between the last commit's record and the branch": killedAt({
      text: '"name":"head"',
      nth: 2,
      delivered: true,
    }),
    ...Object.fromEntries(
      seeded.map((point) => [JSON.stringify(point), killedAt({ text: journalWrite, ...point })]),
    ),
  });
});

it("rides out dead, frozen and slow workers, and a Redis that goes away", () =>
  together({
    "a worker killed in a gate": async () => {
      const gate = hangingGate();
      const project = await scenario({ script: steady, config: gate.config });
      const first = project.start("worker");
      const follower = project.begin(...command, "--no-worker");
      await gate.reached(project);
      await untilReady(project.begin("worker"));
      await killed(first);
      expectWhole(project, (await follower.exited).json);
      expect(turnsAsked(project)).toEqual(everyTurn);
      expect(processesOf(project)).not.toContain("sleep 600");
    },

    "a slow worker keeps its step, and a thawed one that lost it changes nothing": async () => {
      const redis = await sharedRedis();
      const admin = adminOf(redis);
      let isStale = true;
      const call = holding(steady, isSecondEdit);
      const script = async (request) => {
        if (!isSecondEdit(request) || !isStale) return call.script(request);
        isStale = false;
        await call.script(request);
        return reply(write("second.txt", "stale\n"));
      };
      const project = await scenario({ script, config: quickGates, env: redis.env });
      const frozen = project.start("worker");
      project.begin(...command, "--no-worker");
      await call.reached;
      frozen.child.kill("SIGSTOP");
      call.release();

      // Its job's lock lapses and the other worker is given the job, but leaves the step alone.
      const successor = project.begin(...command);
      const [queue] = await admin.keys("*:queue:agent:active");
      await until(async () => expect(await admin.exists(queue)).toBe(0));
      expect(turnsAsked(project)).toEqual(everyTurn.slice(0, 3));

      // As a proxy would in time. It spares the test the 20 s that a connected worker may be silent.
      await admin.client("KILL", "TYPE", "pubsub");
      const { json } = await successor.exited;
      const journal = await journalOf(admin);
      frozen.child.kill("SIGCONT");
      await until(async () => expect((await admin.pubsub("CHANNELS", "*:worker:*")).length).toBe(1));
      frozen.child.kill("SIGTERM");
      expect((await frozen.exited).code).toBe(0);
      expectWhole(project, json);
      expect([await journalOf(admin), turnsAsked(project)]).toEqual([journal, withSecondEditTwice]);
    },

    "a reply that arrives while Redis is down": async () => {
      const redis = await sharedRedis();
      const call = holding(steady, isSecondEdit);
      const project = await scenario({ script: call.script, config: quickGates, env: redis.env });
      const running = project.start(...command);
      await call.reached;
      await untilReady(project.begin("worker"));
      await redis.kill();
      call.release();
      expect(await project.cli("status")).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("Cannot connect"),
      });
      // The fault itself: long enough for every lock to lapse.
      await sleep(3000);
      await redis.restart();
      expectWhole(project, (await running.exited).json);
      expect(turnsAsked(project)).toEqual(everyTurn);
    },

    "a reply that arrives while Redis is full": async () => {
      const redis = await sharedRedis();
      const admin = adminOf(redis);
      const call = holding(steady, isSecondEdit);
      const project = await scenario({ script: call.script, config: quickGates, env: redis.env });
      const running = project.begin(...command);
      await call.reached;
      await admin.config("SET", "maxmemory", "1");
      call.release();
      await sleep(3000);
      await admin.config("SET", "maxmemory", "0");
      expectWhole(project, (await running.exited).json);
      expect(turnsAsked(project)).toEqual(everyTurn);
    },

    "a step that kills its worker every time": async () => {
      const config = {
        ...quickGates,
        gates: { test: "test ! -f first.txt || kill -9 $PPID" },
        sandbox: false,
      };
      const project = await scenario({ script: steady, config });
      let [deaths, last] = [0, await project.start(...command).exited];
      for (; last.code === null; deaths++) last = await project.start(...command).exited;
      expect([deaths, last.code]).toEqual([5, 1]);
      expect(last.json.reason).toEqual({
        code: "crash-loop",
        message: expect.stringContaining('5 workers died while running "gate"'),
      });
    },

    "the cap counts calls that a crash cut short": async () => {
      let running;
      const script = async (request) => {
        if (running) await killed(running);
        return steady(request);
      };
      const agents = { architect: { model: "anthropic/dear", price: { input: 0, output: 100 } } };
      const project = await scenario({ script, config: { ...quickGates, agents } });
      let last;
      do last = await (running = project.start(...command, "--max-cost", "5")).exited;
      while (last.code === null);
      const worstCases = project.models.requests.map(({ maxOutputTokens }) => (maxOutputTokens * 100) / 1e6);
      expect(worstCases).toEqual([3.2, expect.closeTo(1.8)]);
      expect([last.code, last.json.reason.code, last.json.budget.spentUsd]).toEqual([3, "budget", 5]);

      running = undefined;
      expectWhole(project, (await project.cli(...command, "--retry", "--max-cost", "10")).json);
    },

    "a rate limit holds back every worker": async () => {
      const project = await scenario({ script: () => rateLimit(600), config: quickGates });
      for (const task of ["Task-105", "Write another note"]) {
        const running = project.start("run", task);
        await until(() => expect(running.output.stderr).toContain("is rate limited"));
        await killed(running);
      }
      expect(turnsAsked(project)).toEqual(["design/0"]);
    },
  }));
