import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runOrExit, say } from "./shell.js";

/** Installs what the lock file in `folder` lists, unless it is all there. */
export function ensurePackages(folder, what, flags = []) {
  const wanted = Object.entries(readJson(join(folder, "package-lock.json")).packages);
  const lacking = wanted.some(
    ([path, { version, optional }]) =>
      path !== "" && !optional && readJson(join(folder, path, "package.json"))?.version !== version,
  );
  if (!lacking) return;
  say(`Installing ${what}...`);
  runOrExit("npm", ["install", "--no-save", "--include=dev", "--no-audit", "--no-fund", ...flags], folder);
}

function readJson(path) {
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
}
