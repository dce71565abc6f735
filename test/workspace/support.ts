import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type Files, homeOf, tempDir, type TestRepo, workspaceFor, writeFiles } from "../support/repo.ts";

/** Leases HEAD, or `commit`, until the test ends. `sh` runs a command in the checkout. */
export async function lease(repo: TestRepo, { commit, base, signal, ...settings }: any = {}) {
  const workspace = await workspaceFor(repo, settings);
  commit ??= repo.git("rev-parse", "HEAD");
  const checkout = await workspace.lease({
    commit,
    base: base ?? commit,
    signal: signal ?? new AbortController().signal,
  });
  onTestFinished(() => checkout.release());
  const sh = (command: string) => checkout.run(command, { timeoutMs: 60_000 });
  const changed = async () =>
    (await workspace.repository.changes(commit, await checkout.snapshot())).map(({ path }) => path);
  return { ...checkout, workspace, sh, changed };
}

/** A registry on loopback that serves version 1.0.0 of each package, to those who send the token. */
export async function startRegistry(
  token: string,
  packages: Record<string, { manifest?: object; files?: Files }>,
) {
  const tarballs = new Map<string, Uint8Array>();
  for (const [name, { manifest, files }] of Object.entries(packages)) {
    const folder = tempDir();
    writeFiles(join(folder, "package"), {
      "package.json": JSON.stringify({ name, version: "1.0.0", ...manifest }),
      "index.js": `module.exports = "${name}";`,
      ...files,
    });
    tarballs.set(name, execFileSync("tar", ["-cz", "-C", folder, "package"]));
  }
  const requests: string[] = [];
  const server = createServer((request, response) => {
    requests.push(request.url!);
    const [, name, file] = request.url!.split("/");
    const tarball = tarballs.get(name!);
    if (request.headers.authorization !== `Bearer ${token}`) return response.writeHead(401).end("{}");
    if (!tarball) return response.writeHead(404).end("{}");
    if (file) return response.end(tarball);
    const dist = {
      tarball: `${url}${name}/-/${name}-1.0.0.tgz`,
      integrity: `sha512-${createHash("sha512").update(tarball).digest("base64")}`,
    };
    const version = { name, version: "1.0.0", ...packages[name!]!.manifest, dist };
    return response.end(
      JSON.stringify({ name, "dist-tags": { latest: "1.0.0" }, versions: { "1.0.0": version } }),
    );
  });
  const url = `http://127.0.0.1:${await listen(server)}/`;
  const npmrc = `registry=${url}\n${url.slice("http:".length)}:_authToken=${token}\naudit=false\nfund=false\nnoproxy=127.0.0.1\n`;
  return { url, requests, useFor: (repo: TestRepo) => writeFileSync(join(repo.env.HOME!, ".npmrc"), npmrc) };
}

/** Listens on loopback, or on a unix socket, until the test ends. Returns the port. */
export async function listen(server: any, path?: string): Promise<number> {
  server.listen(path ? { path } : { host: "127.0.0.1", port: 0 });
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

let built: string | undefined;

/** A process that leases HEAD, runs the command if there is one, and stays. Resolves once it holds the lease. */
export async function startWorker(repo: TestRepo, options: object) {
  built ??= await bundle();
  const script = join(tempDir(), "worker.mjs");
  writeFileSync(script, built);

  const child = spawn(
    process.execPath,
    [script, JSON.stringify({ home: homeOf(repo), sandbox: false, ...options })],
    { cwd: repo.root, env: repo.env, stdio: ["ignore", "pipe", "inherit"] },
  );
  onTestFinished(() => void child.kill("SIGKILL"));
  const [root] = await once(child.stdout, "data");
  const kill = () => (child.kill("SIGKILL"), once(child, "exit"));
  return { root: String(root).trim(), child, kill };
}

async function bundle(): Promise<string> {
  const { build } = await import("vite");
  const result: any = await build({
    configFile: false,
    logLevel: "silent",
    ssr: { noExternal: true },
    build: {
      ssr: join(import.meta.dirname, "worker.ts"),
      write: false,
      rollupOptions: { output: { inlineDynamicImports: true } },
    },
  });
  return result.output[0].code;
}
