// Takes a fresh clone to a working greenbranch, and does nothing when it is one already.
import { spawnSync } from "node:child_process";
import { ensurePackages } from "./packages.js";
import { ROOT, runOrExit, say } from "./shell.js";

// No dependency needs its install script, and ours would only build, which comes next.
ensurePackages(ROOT, "npm packages", ["--ignore-scripts"]);
runOrExit(process.execPath, ["scripts/build.js", "--if-stale"]);

const doctor = spawnSync(process.execPath, ["dist/bin/greenbranch.js", "doctor", "--fix", "--system"], {
  cwd: ROOT,
  stdio: ["inherit", 2, 2],
});
// Much still works on a machine that, say, forbids the sandbox. What cannot work will say so itself.
if (doctor.status !== 0) say("Carrying on, although the problem above remains.");

// Only the tests need a browser, and it is a large download.
if (process.env.npm_lifecycle_event === "test") {
  const { findChromium } = await import("./browser.js");
  const { installSystemPrograms } = await import("../dist/src/cli/system-packages.js");
  await installSystemPrograms(findChromium() ? [] : ["chromium"], { env: process.env, say }).catch((error) =>
    say(`${error.message}\nCarrying on, although the dashboard's browser tests will fail.`),
  );
}
