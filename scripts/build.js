// Compiles into dist/. With --if-stale, only when a source has changed since the last good build.
import { chmodSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { ROOT, runOrExit, say } from "./shell.js";

process.chdir(ROOT);
const STAMP = "dist/.built";
const { include: sourceFolders } = JSON.parse(readFileSync("tsconfig.json", "utf8"));

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name}`);

function isStale() {
  const inputs = ["tsconfig.json", "package-lock.json", ...sourceFolders, ...sourceFolders.flatMap(within)];
  const built = modified(STAMP);
  return inputs.some((path) => modified(path) >= built);
}

/** tsc leaves the output of a deleted source behind, and it would be packed. */
function removeOrphans() {
  for (const output of within("dist")) {
    const name = /^dist\/(.+)\.(?:js|d\.ts)$/.exec(output)?.[1];
    if (name && !modified(`${name}.ts`)) rmSync(output);
  }
}

if (!process.argv.includes("--if-stale") || isStale()) {
  say("Building greenbranch...");
  runOrExit("node_modules/.bin/tsc", []);
  removeOrphans();
  chmodSync("dist/bin/greenbranch.js", 0o755);
  writeFileSync(STAMP, "");
}
