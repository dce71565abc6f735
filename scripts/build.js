// Compiles into dist/. With --if-stale, only when a source has changed since the last good build.
import { chmodSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { ROOT, runOrExit, say } from "./shell.js";

process.chdir(ROOT);
const STAMP = "dist/.built";
const { include: sourceFolders } = JSON.parse(readFileSync("tsconfig.json", "utf8"));

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const within = (folder) =>
  readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => `${folder}/${name}`);

const PAGE = "src/dashboard/page";
const BUNDLE = "dist/page";

function isNewerThan(output, folders) {
  const inputs = ["tsconfig.json", "package-lock.json", ...folders, ...folders.flatMap(within)];
  const built = modified(output);
  return inputs.some((path) => modified(path) >= built);
}

async function bundlePage() {
  const { build } = await import("vite");
  await build({
    root: PAGE,
    configFile: false,
    logLevel: "warn",
    // Nothing is inlined, since the page's content security policy allows only files.
    build: {
      outDir: `${ROOT}/${BUNDLE}`,
      emptyOutDir: true,
      assetsInlineLimit: 0,
      license: { fileName: "LICENSES.md" },
    },
  });
}

/** tsc leaves the output of a deleted source behind, and it would be packed. */
function removeOrphans() {
  for (const output of within("dist")) {
    const name = /^dist\/(.+)\.(?:js|d\.ts)$/.exec(output)?.[1];
    if (name && !output.startsWith(BUNDLE) && !modified(`${name}.ts`)) rmSync(output);
  }
}

if (!process.argv.includes("--if-stale") || isNewerThan(STAMP, sourceFolders)) {
  say("Building greenbranch...");
  runOrExit("node_modules/.bin/tsc", []);
  runOrExit("node_modules/.bin/tsc", ["--project", PAGE]);
  if (isNewerThan(`${BUNDLE}/index.html`, [PAGE])) await bundlePage();
  removeOrphans();
  chmodSync("dist/bin/greenbranch.js", 0o755);
  writeFileSync(STAMP, "");
}
