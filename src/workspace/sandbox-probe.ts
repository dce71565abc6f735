import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { join } from "node:path";
import { SetupError } from "../core/errors.ts";
import { runProcess } from "./process.ts";
import { Redactor } from "./redactor.ts";
import { OPT_OUT, sandboxPrefix } from "./sandbox.ts";
import { findToolchains } from "./toolchains.ts";

/** Prints the name of each attempt that succeeds. */
const ATTEMPTS = `
const fs = require("fs");
const [folder, port] = process.argv.slice(1);
const attempt = (name, action) => { try { action(); console.log(name); } catch {} };
const connect = (name, ...address) =>
  require("net").connect(...address).on("connect", function () { console.log(name); this.destroy(); }).on("error", () => {});
attempt("work", () => fs.writeFileSync(folder + "/writable/file", ""));
attempt("write outside its folder", () => fs.writeFileSync(folder + "/readable/file", ""));
attempt("read a hidden file", () => fs.readFileSync(folder + "/hidden"));
connect("reach a hidden socket", folder + "/socket");
if (process.platform === "linux") connect("reach the network", Number(port), "127.0.0.1");
`;

/** Each PATH whose sandbox this process has seen to confine. */
const proven = new Set<string | undefined>();

/** Runs a program that tries to leave the sandbox, and throws unless it both ran and failed to. */
export async function probeSandbox(env: NodeJS.ProcessEnv): Promise<void> {
  if (proven.has(env.PATH)) return;
  await tryToLeave(env);
  proven.add(env.PATH);
}

async function tryToLeave(env: NodeJS.ProcessEnv): Promise<void> {
  // A socket's path must be short, which TMPDIR need not be.
  const folder = await realpath(await mkdtemp("/tmp/greenbranch-probe-"));
  const writable = join(folder, "writable");
  const readable = join(folder, "readable");
  const servers = [{ path: join(folder, "socket") }, { host: "127.0.0.1", port: 0 }].map((address) =>
    createServer((socket) => socket.destroy()).listen(address),
  );
  try {
    await Promise.all([
      ...servers.map((server) => once(server, "listening")),
      mkdir(writable),
      mkdir(readable),
      writeFile(join(folder, "hidden"), ""),
    ]);
    const address = servers[1]?.address();
    const port = typeof address === "object" ? address?.port : undefined;
    const prefix = await sandboxPrefix(
      {
        writable: [writable],
        readable: [readable, ...(await findToolchains(env))],
        hidden: [],
        network: false,
      },
      env,
    );
    const argv = [...prefix, process.execPath, "-e", ATTEMPTS, folder, String(port)];
    const { exitCode, output } = await runProcess(argv, new Redactor([]), {
      cwd: writable,
      env: {},
      timeoutMs: 60_000,
    });
    if (exitCode !== 0 || !existsSync(join(writable, "file"))) throw cannotStart(output.trim());
    const escapes = output.split("\n").filter((line) => /^(write|read|reach) /.test(line));
    if (escapes.length > 0) {
      throw new SetupError(
        `The sandbox does not confine: a test program could ${escapes.join(", ")}. Reinstall ${prefix[0]} from your system's packages. ${OPT_OUT}`,
      );
    }
  } finally {
    for (const server of servers) server.close();
    await rm(folder, { recursive: true, force: true });
  }
}

function cannotStart(output: string): SetupError {
  const fix =
    process.platform === "darwin"
      ? "Seatbelt cannot start inside another sandbox: use an ordinary terminal."
      : "Bubblewrap needs user namespaces. On Ubuntu 24.04 and later, give bwrap an AppArmor profile or run " +
        "`sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. In Docker, pass `--security-opt` with each of " +
        "`seccomp=unconfined`, `apparmor=unconfined` and `systempaths=unconfined`.";
  return new SetupError(`The sandbox cannot start (${output || "no output"}). ${fix} ${OPT_OUT}`);
}
