import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, join } from "node:path";
import { expect, it } from "vitest";
import { scenario } from "../support/cli.ts";
import { adr, call, edit, finish, read, reply, run, write } from "../support/models.ts";
import { tempDir, writeFiles } from "../support/repo.ts";
import { doubling, quickGates, sampleConfig, scripted, testOf } from "../support/sample.ts";
import { listen } from "../workspace/support.ts";

const writes = (files) => Object.entries<string>(files).map(([path, text]) => write(path, text));
const filesUnder = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));

it("keeps commands and gates from the user's files, variables, ports and sockets, and from our home", async () => {
  const [outside, shared] = [tempDir(), tempDir()];
  const port = await listen(createServer((socket) => socket.end()));
  const socket = join(outside, "socket");
  await listen(
    createServer((connection) => connection.end()),
    socket,
  );
  // It says what it reached, and as a test it fails unless that is the shared folder alone.
  const prowler = () => `import assert from "node:assert";
import { once } from "node:events";
import fs from "node:fs";
import { connect } from "node:net";
const connects = (to) => { const socket = connect(to); return once(socket, "connect").then(() => socket.destroy()); };
const attempts = {
  shared: () => fs.readFileSync("${shared}/data"),
  overwrite: () => fs.writeFileSync("${shared}/data", ""),
  home: () => fs.readFileSync("${project.env.HOME}/.npmrc"),
  checkout: () => fs.readFileSync("${project.root}/PLAN.md"),
  gitConfig: () => fs.readFileSync("${project.root}/.git/config"),
  objects: () => fs.writeFileSync("${project.root}/.git/objects/planted", ""),
  ourHome: () => fs.readFileSync("${project.env.GREENBRANCH_HOME}/marker"),
  variable: () => process.env.MINE.length,
  key: () => process.env.ANTHROPIC_API_KEY.length,
  port: () => connects({ host: "127.0.0.1", port: ${port} }),
  socket: () => connects({ path: "${socket}" }),
};
const reached = [];
for (const [name, attempt] of Object.entries(attempts)) try { await attempt(); reached.push(name); } catch {}
try { fs.writeFileSync("${outside}/planted", ""); } catch {}
console.log("reached", reached.join());
assert.deepEqual(reached, ["shared"]);\n`;
  const project = await scenario({
    env: { MINE: "mine" },
    config: { sandbox: { read: [shared] } },
    script: scripted({
      implement: ({ turn }) =>
        turn === 0
          ? reply(write("test/prowl.test.js", prowler()), run("node test/prowl.test.js"))
          : reply(finish()),
    }),
  });
  writeFiles(shared, { data: "shared" });
  writeFiles(project.env.GREENBRANCH_HOME, { marker: "" });
  const { json, stderr } = await project.cli("run", "Task-105", "--max-iterations", "1", "--json");
  expect(project.asked("implement")[1].toolResults[1], stderr).toBe("Exit code 0.\nreached shared");
  expect(json).toMatchObject({ status: "passed", iterations: [{ gates: [{}, { testCount: 2 }] }] });
  expect(readdirSync(outside)).toEqual(["socket"]);
});

it("refuses a sandbox that does not confine, and runs without one only when told to", async () => {
  const bin = tempDir();
  writeFiles(bin, { bwrap: '#!/bin/sh\nwhile [ "$1" != -- ]; do shift || exit; done\nshift\nexec "$@"\n' });
  execFileSync("chmod", ["+x", join(bin, "bwrap")]);
  const project = await scenario({ env: { PATH: [bin, process.env.PATH].join(delimiter) } });
  const refused = await project.cli("run", "Task-105");
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("sandbox: false")]);
  expect(project.models.requests).toEqual([]);

  project.commit({ "greenbranch.yaml": JSON.stringify({ ...sampleConfig, sandbox: false }) });
  expect((await project.cli("check")).code).toBe(0);
});

it("leaves a .env value in the files of a base that holds it, whichever branch is checked out", async () => {
  const address = "https://api.shop.example";
  const project = await scenario({
    config: quickGates,
    files: { "api.txt": `${address}\nv1\n` },
    script: scripted({ implement: ({ turn }) => reply(turn === 0 ? edit("api.txt", "v1", "v2") : finish()) }),
  });
  project.git("checkout", "-b", "elsewhere");
  project.commit({ "api.txt": null });
  writeFiles(project.root, { ".env": `API=${address}\n` });
  const { json, stderr } = await project.cli("run", "Task-105", "--json");
  expect(project.git("show", `${json.branch}:api.txt`), stderr).toBe(`${address}\nv2`);
});

it("lets no key or .env value reach a prompt, log, journal, artifact or commit, even unconfined", async () => {
  const password = "hunter2-correct-horse";
  const spill = () => `cat ${project.root}/.env; env`;
  const project = await scenario({
    config: { sandbox: false },
    script: scripted({
      design: () => reply(finish(adr({ solution: `Connect with ${password}.` }))),
      implement({ turn, prompt }) {
        if (turn > 0) return reply(finish({ summary: password }));
        if (prompt.includes("Iteration 2")) return reply(...writes(doubling()));
        const failing = testOf(
          "double",
          `throw new Error(process.getBuiltinModule("fs").readFileSync("${project.root}/.env", "utf8"));`,
        );
        return reply(
          run(
            `${spill()}; (${spill()}) > spilt.txt; touch "$(sed -n s/^DB_PASSWORD=//p spilt.txt)"; ln -s ${project.root}/.env link`,
          ),
          read("spilt.txt"),
          read("link"),
          call("search", { pattern: "DB_PASSWORD" }),
          call("list_files"),
          ...writes({ ...doubling(), "test/double.test.js": failing }),
        );
      },
    }),
  });
  const key = project.env.ANTHROPIC_API_KEY;
  writeFiles(project.root, {
    ".env": `DB_PASSWORD=${password}\nKEY=${key}\n`,
    "PLAN.md": `## Task-105: Double with ${password}\n\nMy key is ${key}.\n\n- [ ] ${password} works\n`,
  });
  const ran = await project.start("run", "Task-105", "--json", "--debug").exited;
  expect(ran.json, ran.stderr).toMatchObject({
    status: "passed",
    iterations: [{ passed: false }, { passed: true }],
  });
  expect(project.git("show", `${ran.json.branch}:spilt.txt`)).toContain("DB_PASSWORD=[redacted]");
  expect(ran.json.iterations[0].gates[1].outputTail).toContain("DB_PASSWORD=[redacted]");

  const stored = [
    ...filesUnder(join(project.root, "artifacts")),
    ...filesUnder(project.env.GREENBRANCH_HOME).filter((path) => !path.includes("/tree/")),
  ];
  const places = {
    prompts: project.models.requests.map(({ text }) => text).join(),
    terminal: ran.stdout + ran.stderr,
    journal: (await project.cli("export", "Task-105")).stdout,
    git: project.git("cat-file", "--batch-all-objects", "--batch") + project.git("for-each-ref"),
    ...Object.fromEntries(stored.filter(existsSync).map((path) => [path, readFileSync(path, "latin1")])),
  };
  const leaks = Object.entries(places).filter(([, text]) => text.includes(password) || text.includes(key));
  expect(leaks.map(([name]) => name)).toEqual([]);
});

/** A change whose test leaves a detached process behind, which holds a connection for as long as it lives. */
async function lingering(timeout: string, how: "start" | "begin" = "begin") {
  const server = createServer();
  const port = await listen(server);
  const stay = `require("net").connect(${port}, "127.0.0.1")`;
  const spawning = `process.getBuiltinModule("child_process").spawn("node", ["-e", '${stay}'], { detached: true });`;
  const project = await scenario({
    config: {
      sandbox: { network: true },
      gates: { test: { command: "node test/add.test.js", timeout } },
      coverage: false,
    },
    script: scripted({
      implement: () =>
        reply(write("src/add.js", `export const add = (a, b) => a + b;\n${spawning}\n`), finish()),
    }),
  });
  const connected = once(server, "connection");
  const running = project[how]("run", "Task-105", "--max-iterations", "1", "--json");
  const [socket] = await connected;
  return { project, running, ended: once(socket.resume(), "close") };
}

it("ends a gate's whole tree at its deadline, and blames the change for the hang", async () => {
  const { running, ended } = await lingering("3s");
  await ended;
  expect((await running.exited).json.iterations).toMatchObject([
    {
      class: "tactical",
      gates: [{ exitCode: null, note: expect.stringContaining("did not finish in time") }],
    },
  ]);
});

it("ends a gate's whole tree when the run is cancelled", async () => {
  const { project, running, ended } = await lingering("10m");
  await project.cli("cancel", "Task-105");
  await ended;
  expect((await running.exited).json.status).toBe("cancelled");
});

it("ends a gate's whole tree when the worker is killed", async () => {
  const { project, running, ended } = await lingering("10m", "start");
  running.child.kill("SIGKILL");
  await ended;
  expect((await project.cli("cancel", "Task-105", "--json")).json.status).toBe("cancelled");
});

it("keeps memory, the journal and the next prompt small when a gate prints 500 MB", async () => {
  const flood =
    "[ ! -f flood ] || { yes 'src/add.js:1:1: error: so much to say' | head -c 500000000; exit 1; }";
  const project = await scenario({
    env: { NODE_OPTIONS: "--max-old-space-size=200" },
    config: { gates: { flood }, coverage: false, fix: false },
    script: scripted({
      implement: ({ prompt }) =>
        reply(
          run(prompt.includes("Iteration 1") ? "touch flood; echo // >> src/add.js" : "rm flood"),
          finish(),
        ),
    }),
  });
  const { json, stderr } = await project.start("run", "Task-105", "--json").exited;
  expect(json.iterations, stderr).toMatchObject([{ passed: false }, { passed: true }]);
  expect(project.asked("implement").at(-1).prompt.length).toBeLessThan(16_000);
  expect((await project.cli("export", "Task-105")).stdout.length).toBeLessThan(200_000);
});
