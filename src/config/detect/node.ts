import { dependenciesOf, parseOrEmpty, scriptsOf } from "../manifest.ts";
import type { Folder } from "../project.ts";
import { quote, uses } from "../shell.ts";
import { nodeCoverage } from "./node-coverage.ts";
import { nodeFixers } from "./node-fixers.ts";
import { gateScripts, inGateOrder } from "./node-gates.ts";
import { type NodeProject, runScript, toolCommands } from "./node-project.ts";
import { installRoot, packageManagerOf, readManifest, workspaceMembers } from "./package-manager.ts";
import { type GateCommands, REPORT_ADVICE, type Toolchain } from "./toolchain.ts";

export async function detectNode(folder: Folder): Promise<Toolchain | undefined> {
  if (!folder.has("package.json")) return undefined;
  const manifest = await readManifest(folder);
  const root = await installRoot(folder);
  const manager = await packageManagerOf(root);
  const dependencies = new Map([...dependenciesOf(await readManifest(root)), ...dependenciesOf(manifest)]);
  const project = { folder, manager, dependencies, scripts: scriptsOf(manifest) };

  const own = [...gateScripts(project.scripts)].map(([gate, script]) => [gate, runScript(project, script)]);
  const members = await workspaceMembers(folder);
  const gates = inGateOrder(
    { ...bunTests(project), ...(await memberGates(project, members)), ...Object.fromEntries(own) },
    members.length > 0,
  );
  const runs = (...tools: string[]) =>
    Object.values(gates).some((line) =>
      toolCommands(line, project).some((command) => uses(command, ...tools)),
    );
  const covered = {
    lint: runs("eslint", "xo", "oxlint", "standard", "biome"),
    build: runs("tsc") || "typecheck" in gates,
    test: false,
  };

  return {
    manifest: "package.json",
    install: {
      command: root.has(...manager.locks) ? manager.install : manager.installUnlocked,
      manager: manager.name,
      directory: root.path,
    },
    gates,
    missing: Object.entries(covered).flatMap(([gate, found]) => (found || gate in gates ? [] : [gate])),
    fixers: (chosen) => nodeFixers(chosen, project),
    coverage: (chosen) => nodeCoverage(chosen, project),
    coverageAdvice: runs("vitest")
      ? "add @vitest/coverage-v8 to devDependencies"
      : runs("mocha", "ava", "tape", "uvu", "jasmine", "node")
        ? "add c8 to devDependencies"
        : REPORT_ADVICE,
  };
}

/** Bun's runner needs no script. */
function bunTests({ folder, manager }: NodeProject): GateCommands {
  const hasTests = folder.paths.some((path) => /[._](test|spec)\.[jt]sx?$/.test(path));
  return manager.name === "bun" && hasTests ? { test: "bun test" } : {};
}

/** Gates that only the packages of a workspace have scripts for. */
async function memberGates(
  { folder, manager, scripts }: NodeProject,
  paths: readonly string[],
): Promise<GateCommands> {
  const members = await Promise.all(
    paths.map(async (path) => {
      const own = scriptsOf(parseOrEmpty(JSON.parse, await folder.read(`${path}/package.json`)));
      return { path, own, gates: gateScripts(own) };
    }),
  );
  const gates: Record<string, string> = {};
  for (const gate of ["lint", "build", "test"]) {
    const calls = members.flatMap(({ path, gates: found }) => {
      const script = found.get(gate);
      return script ? [{ path, script }] : [];
    });
    const script = calls[0]?.script;
    if (!script) continue;
    // One call serves only if it would start no watcher or placeholder of the same name.
    const uniform =
      !scripts.has(script) &&
      members.every(({ own, gates: found }) => found.get(gate) === (own.has(script) ? script : undefined));
    gates[gate] =
      (uniform ? manager.runEverywhere?.(script) : undefined) ??
      calls.map((call) => `(cd ${quote(call.path)} && ${manager.run} ${call.script})`).join(" && ");
  }
  return gates;
}
