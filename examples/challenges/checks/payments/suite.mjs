import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";

/** Runs the tests on a copy of the work, once `alter` has changed that copy. */
export function runSuite(alter, files = []) {
  const copy = mkdtempSync(join(tmpdir(), "suite-"));
  try {
    cpSync(".", copy, { recursive: true, filter: (path) => path === "." || !basename(path).startsWith(".") });
    alter(copy);
    const { status, stdout } = spawnSync(process.execPath, ["--test", "--test-reporter=tap", ...files], {
      cwd: copy,
      encoding: "utf8",
      timeout: 60_000,
    });
    return { green: status === 0, passed: Number(/^# pass (\d+)/m.exec(stdout)?.[1] ?? 0) };
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
