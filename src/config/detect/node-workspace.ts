import { dependenciesOf, parseOrEmpty, scriptsOf } from "../manifest.ts";
import { reach, scriptCall, scriptsNamed } from "../scripts.ts";
import { quote } from "../shell.ts";
import { nodeCoverage } from "./node-coverage.ts";
import { gateScripts } from "./node-gates.ts";
import { type NodeProject, runScript } from "./node-project.ts";
import { workspaceMembers } from "./package-manager.ts";
import { type CoverageSource, type GateCommands, namesTests, testsFirst } from "./toolchain.ts";

/** One package of a workspace. */
export interface Member extends NodeProject {
  /** Relative to the workspace's root. */
  readonly path: string;
}

export async function membersOf(root: NodeProject): Promise<Member[]> {
  const paths = await workspaceMembers(root.folder);
  return Promise.all(
    paths.map(async (path) => {
      const folder = root.folder.subfolder(path);
      const manifest = parseOrEmpty(JSON.parse, await folder.read("package.json"));
      const dependencies = new Map([...root.dependencies, ...dependenciesOf(manifest)]);
      return { path, folder, manager: root.manager, scripts: scriptsOf(manifest), dependencies };
    }),
  );
}

/** Gates that only the packages have scripts for. */
export function memberGates({ manager, scripts }: NodeProject, members: readonly Member[]): GateCommands {
  const found = members.map((member) => ({ member, own: gateScripts(member.scripts) }));
  const gates: Record<string, string> = {};
  for (const gate of ["lint", "build", "test"]) {
    const calls = found.flatMap(({ member, own }) => {
      const script = own.get(gate);
      return script ? [{ member, script }] : [];
    });
    const script = calls[0]?.script;
    if (!script) continue;
    // One call serves only if it would start no watcher or placeholder of the same name.
    const uniform =
      !scripts.has(script) &&
      found.every(({ member, own }) => own.get(gate) === (member.scripts.has(script) ? script : undefined));
    gates[gate] =
      (uniform ? manager.runEverywhere?.(script) : undefined) ??
      calls.map((call) => `(${enter(call.member)} && ${manager.run} ${call.script})`).join(" && ");
  }
  return gates;
}

/**
 * For a gate that runs each package's own tests. Their runners take different flags, so each package
 * runs its tests once more, after the gate, and writes a report of its own.
 */
export function memberCoverage(
  gates: GateCommands,
  root: NodeProject,
  members: readonly Member[],
): CoverageSource | undefined {
  for (const [gate, line] of testsFirst(gates)) {
    const sources = members.flatMap((member) => {
      const [script] = testScripts(line, root, member);
      const source = script && nodeCoverage({ test: runScript(member, script) }, member);
      return source && source.variant ? [{ member, report: source.report, run: source.variant.command }] : [];
    });
    const report = sources[0]?.report;
    if (report === undefined) continue;
    const measured = sources.filter((source) => source.report === report);
    // The change may have removed the package.
    const runs = measured.map(({ member, run }) => `(${enter(member)} || exit 0; ${run})`);
    const packages = measured.map(({ member }) => member.path);
    return { report, packages, variant: { gate, command: [line, ...runs].join(" && ") } };
  }
  return undefined;
}

/** The package's test scripts that a command line at the root runs. */
function testScripts(line: string, root: NodeProject, member: Member): string[] {
  const usual = gateScripts(member.scripts).get("test");
  if (usual && line.includes(`(${enter(member)} && ${member.manager.run} ${usual})`)) return [usual];
  const calls = reach(line, root.scripts).commands.map(scriptCall);
  const names = calls.flatMap((call) => (call?.elsewhere ? call.names : []));
  return scriptsNamed(names, member.scripts).filter((name) => namesTests(name) && !/^(pre|post)/.test(name));
}

function enter({ path }: Member): string {
  return `cd ${quote(path)}`;
}
