// Compiles into dist/. With --if-stale, only when a source has changed since the last good build.
import { chmodSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { bundleExecutable, bundlePage, PAGE, PAGE_SOURCE } from "./bundles.js";
import { ROOT, runOrExit, say } from "./shell.js";

process.chdir(ROOT);
const STAMP = "dist/.built";
const { include: sourceFolders } = JSON.parse(readFileSync("tsconfig.json", "utf8"));

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name}`);

function isNewerThan(output, folders) {
  const inputs = ["tsconfig.json", "package-lock.json", ...folders, ...folders.flatMap(within)];
  const built = modified(output);
  return inputs.some((path) => modified(path) >= built);
}

/** The output of a deleted source and the chunks of an old bundle would otherwise be packed. */
function removeOrphans() {
  for (const output of within("dist")) {
    const name = /^dist\/(.+)\.(?:js|d\.ts)$/.exec(output)?.[1];
    if (name && !output.startsWith(PAGE) && !modified(`${name}.ts`)) rmSync(output);
  }
}

if (!process.argv.includes("--if-stale") || isNewerThan(STAMP, [...sourceFolders, "scripts"])) {
  say("Building greenbranch...");
  runOrExit("node_modules/.bin/tsc", []);
  runOrExit("node_modules/.bin/tsc", ["--project", PAGE_SOURCE]);
  removeOrphans();
  await bundleExecutable();
  if (isNewerThan(`${PAGE}/index.html`, [PAGE_SOURCE])) await bundlePage();
  chmodSync("dist/bin/greenbranch.js", 0o755);
  writeFileSync(STAMP, "");
}
