import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFailed, onTestFinished } from "vitest";
import { until } from "./cli.ts";
import { finish, reply, run, type Script, write } from "./models.ts";
import { processesUsing } from "./processes.ts";
import { startRedis } from "./redis.ts";
import { tempDir } from "./repo.ts";
import { quickGates, scripted } from "./sample.ts";

/** An executor with three turns. Run twice on the same files, its command would leave two lines. */
const threeTurns: Script = ({ turn }) =>
  reply([write("first.txt", "first\n"), run("echo once >> second.txt"), finish()][turn]);

export const steady = scripted({ implement: threeTurns });
export const isSecondEdit = ({ step, turn }) => step === "implement" && turn === 1;

/** Holds back the first answer to the requests that match, until it is released. */
export function holding(script: Script, matches: (request: any) => boolean) {
  let [arrive, release] = [() => {}, () => {}];
  const reached = new Promise<void>((resolve) => (arrive = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  let held = false;
  const holder: Script = async (request) => {
    if (!held && matches(request)) {
      held = true;
      arrive();
      await released;
    }
    return script(request);
  };
  return { script: holder, reached, release };
}

export async function sharedRedis() {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  return { ...redis, env: { GREENBRANCH_REDIS_URL: redis.url } };
}

export async function untilReady(worker) {
  await until(() => expect(worker.output.stderr).toContain("is ready"));
  return worker;
}

export async function killed({ child, exited }) {
  child.kill("SIGKILL");
  await exited;
}

/** The branch has the work of `steady`, once, in one commit. */
export function expectWhole({ git }, result) {
  expect(result).toMatchObject({ status: "passed", commit: git("rev-parse", result.branch) });
  expect(git("rev-list", "--count", `main..${result.branch}`)).toBe("1");
  const files = ["first.txt", "second.txt"].map((path) => git("show", `${result.branch}:${path}`));
  expect(files).toEqual(["first", "once"]);
}

/** Each request that the model received, as `step/turn`. */
export const turnsAsked = ({ models }) => models.requests.map(({ step, turn }) => `${step}/${turn}`);
export const everyTurn = ["design/0", "implement/0", "implement/1", "implement/2", "review/0"];
export const withSecondEditTwice = everyTurn.toSpliced(2, 0, "implement/1");

/** Cases that mostly wait for a timeout run side by side, in one test since clean-up hooks belong to a test. */
export async function together(cases: Record<string, () => Promise<unknown>>) {
  const unfinished = new Set(Object.keys(cases));
  onTestFailed(() => console.error("Cases that did not pass:", [...unfinished]));
  await Promise.all(Object.entries(cases).map(([name, run]) => run().then(() => unfinished.delete(name))));
}

export const processesOf = ({ root, env }) => processesUsing(root, env.GREENBRANCH_HOME);
export const untilNoProcess = (project) => until(() => expect(processesOf(project)).toEqual([]));

/** A gate that hangs on the executor's work, until a test has seen it do so. */
export function hangingGate() {
  const folder = tempDir();
  const test = `test ! -f first.txt || test -f ${folder}/seen || sleep 600`;
  return {
    config: { ...quickGates, gates: { test }, sandbox: { read: [folder] } },
    async reached(project) {
      await until(() => expect(processesOf(project)).toContain("sleep 600"));
      writeFileSync(join(folder, "seen"), "");
    },
  };
}

export interface Tripwire {
  /** The traffic that sets it off, and at which occurrence. */
  readonly text: string;
  readonly nth?: number;
  /** Whether Redis still gets that command. Its sender never gets the answer. */
  readonly delivered: boolean;
}

/** A way to Redis that goes dead at an exact command, so that a process can be killed just there. */
export async function tripwire(redisUrl: string, { text, nth = 1, delivered }: Tripwire) {
  let seen = 0;
  const server = createServer((client) => {
    const redis = connect(Number(new URL(redisUrl).port), new URL(redisUrl).hostname);
    for (const socket of [client, redis]) socket.setNoDelay().on("error", () => {});
    client.on("close", () => redis.end());
    redis.on("data", (chunk) => seen < nth && client.write(chunk));
    client.on("data", (chunk) => {
      if (seen >= nth) return;
      seen += chunk.toString().split(text).length - 1;
      if (seen < nth || delivered) redis.write(chunk);
      if (seen >= nth) server.emit("tripped");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const url = `redis://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, tripped: once(server, "tripped") };
}
