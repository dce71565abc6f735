// Takes real coding CLIs to a green branch against a mock provider. It downloads about 1 GB, so CI does not run it.
// Usage: node scripts/try-agents.js [--installed FOLDER] [--trial repair|rate-limit|budget] [claude] [codex] [gemini] [opencode]
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { ROOT, runOrExit, say } from "./shell.js";

const { values, positionals } = parseArgs({
  options: { installed: { type: "string" }, trial: { type: "string", default: "repair" } },
  allowPositionals: true,
});
runOrExit(process.execPath, [join(ROOT, "scripts/build.js")]);
const { PRESETS, PRESET_NAMES } = await import("../dist/src/config/presets.js");
const names = positionals.length > 0 ? positionals : PRESET_NAMES;
if (!names.every((name) => PRESET_NAMES.includes(name))) {
  say(`The agents are ${PRESET_NAMES.join(", ")}.`);
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), "greenbranch-agents-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
const installed = resolve(values.installed ?? join(scratch, "installed"));
if (!values.installed) {
  const packages = names.map((name) => PRESETS[name].package);
  runOrExit("npm", ["install", "--prefix", installed, "--no-audit", "--no-fund", ...packages], scratch);
}

for (const name of names) {
  const modules = join(installed, "node_modules");
  const { version } = JSON.parse(readFileSync(join(modules, PRESETS[name].package, "package.json"), "utf8"));
  say(`${PRESETS[name].package} ${version}`);
  // The network holds only the mock, and nothing of this machine's logins or keys is in reach.
  const isolated = ["--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"];
  const trial = [join(ROOT, "scripts/try-agents/trial.js"), name, values.trial];
  const env = {
    PATH: [join(modules, ".bin"), dirname(process.execPath), "/usr/bin", "/bin"].join(":"),
    HOME: mkdtempSync(join(scratch, "home-")),
  };
  const { status } = spawnSync("bwrap", [...isolated, process.execPath, ...trial], { env, stdio: "inherit" });
  if (status !== 0) process.exitCode = 1;
}
