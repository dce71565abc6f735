import { dependenciesOf, scriptsOf } from "../manifest.ts";
import type { Folder } from "../project.ts";
import { type Command, uses } from "../shell.ts";
import { nodeCoverage } from "./node-coverage.ts";
import { nodeFixers } from "./node-fixers.ts";
import { gateScripts, inGateOrder } from "./node-gates.ts";
import { type NodeProject, runScript, toolCommands } from "./node-project.ts";
import { memberCoverage, memberGates, membersOf } from "./node-workspace.ts";
import { installRoot, packageManagerOf, readManifest } from "./package-manager.ts";
import { type GateCommands, REPORT_ADVICE, type Toolchain } from "./toolchain.ts";

export async function detectNode(folder: Folder): Promise<Toolchain | undefined> {
  if (!folder.has("package.json")) return undefined;
  const manifest = await readManifest(folder);
  const root = await installRoot(folder);
  const manager = await packageManagerOf(root);
  const dependencies = new Map([...dependenciesOf(await readManifest(root)), ...dependenciesOf(manifest)]);
  const project = { folder, manager, dependencies, scripts: scriptsOf(manifest) };

  const own = [...gateScripts(project.scripts)].map(([gate, script]) => [gate, runScript(project, script)]);
  const members = await membersOf(project);
  const gates = inGateOrder(
    { ...bunTests(project), ...memberGates(project, members), ...Object.fromEntries(own) },
    members.length > 0,
  );
  const commands = Object.values(gates).flatMap((line) => toolCommands(line, project));
  const runs = (...tools: string[]) => commands.some((command) => uses(command, ...tools));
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
    coverage: (chosen) => nodeCoverage(chosen, project) ?? memberCoverage(chosen, project, members),
    coverageAdvice: coverageAdvice([
      ...commands,
      ...members.flatMap((member) => toolCommands("npm test", member)),
    ]),
  };
}

function coverageAdvice(commands: readonly Command[]): string {
  const runs = (...tools: string[]) => commands.some((command) => uses(command, ...tools));
  if (runs("vitest")) return "add @vitest/coverage-v8 to devDependencies";
  return runs("mocha", "ava", "tape", "uvu", "jasmine", "node") ? "add c8 to devDependencies" : REPORT_ADVICE;
}

/** Bun's runner needs no script. */
function bunTests({ folder, manager }: NodeProject): GateCommands {
  const hasTests = folder.paths.some((path) => /[._](test|spec)\.[jt]sx?$/.test(path));
  return manager.name === "bun" && hasTests ? { test: "bun test" } : {};
}
