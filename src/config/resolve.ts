import { posix } from "node:path";
import { SetupError } from "../core/errors.ts";
import { detectGo } from "./detect/go.ts";
import { detectNode } from "./detect/node.ts";
import { detectPython } from "./detect/python.ts";
import { detectRust } from "./detect/rust.ts";
import { type GateCommands, REPORT_ADVICE, type Toolchain } from "./detect/toolchain.ts";
import { Folder, foldersUpFrom, type ProjectFiles } from "./project.ts";
import { resolveReach } from "./reach.ts";
import { type Config, durationMs } from "./schema.ts";
import type { CoverageSettings, Gate, GateSettings, InstallSettings, Limits } from "./settings.ts";
import { commandsOf, programOf } from "./shell.ts";
import { suggest } from "./suggest.ts";

export const DEFAULT_TIMEOUT_MS = 20 * 60_000;

const MANIFEST = /\/(package\.json|pyproject\.toml|Cargo\.toml|go\.mod)$/;

/** The config with detection applied to the base commit, and what the user should know before spending. */
export async function resolveGateSettings(
  config: Config,
  files: ProjectFiles,
): Promise<{ settings: GateSettings; notes: string[] }> {
  const folder = folderOf(config.directory ?? ".", files);
  const [toolchain, ...others] = await detectToolchains(folder);
  const gates = Object.entries(config.gates ?? toolchain?.gates ?? {}).map(gateOf);
  if (gates.length === 0) throw noGates(config, folder);

  const commands = Object.fromEntries(gates.map(({ name, command }) => [name, command]));
  const coverage = coverageOf(config, commands, toolchain);
  const settings: GateSettings = {
    directory: folder.path,
    remote: config.remote ?? null,
    install: installOf(config, folder, toolchain),
    ...resolveReach(config),
    gates,
    // A linter's fixer fails while anything remains, and the formatter should run all the same.
    fix: (config.fix ?? toolchain?.fixers(commands).join("; ")) || null,
    coverage,
    redBase: config.redBase ?? "block",
  };

  const notes = toolchain && !config.gates ? detectionNotes(toolchain, others) : [];
  if (!coverage && config.coverage !== false) {
    notes.push(
      "No coverage tool was found, so coverage of changed lines is not measured. " +
        `To measure it, ${toolchain?.coverageAdvice ?? REPORT_ADVICE}.`,
    );
  }
  if (coverage?.packages) {
    notes.push(
      `Coverage of changed lines is measured only in ${coverage.packages.join(", ")}, whose tests run a second time for it.`,
    );
  }
  return { settings, notes };
}

export function resolveLimits(config: Config, overrides: Partial<Limits> = {}): Limits {
  const maxIterations = overrides.maxIterations ?? config.limits?.maxIterations;
  return {
    maxCostUsd: overrides.maxCostUsd ?? config.limits?.maxCostUsd ?? 10,
    maxPilotCostUsd: overrides.maxPilotCostUsd ?? config.limits?.maxPilotCostUsd ?? 50,
    ...(maxIterations !== undefined && { maxIterations }),
  };
}

/** Toolchains and gate tools that come from PATH. Other words may be shell syntax or installed by the project. */
const SYSTEM_PROGRAMS = new Set(
  "node npm npx pnpm yarn bun bunx deno python python3 uv poetry cargo go make just".split(" "),
);

/** The programs that must be on PATH. */
export function requiredPrograms({ install, gates }: GateSettings): string[] {
  const lines = [install?.command ?? "", ...gates.map((gate) => gate.command)];
  const programs = lines.flatMap(commandsOf).map((command) => programOf(command) ?? "");
  return [...new Set(programs.filter((program) => SYSTEM_PROGRAMS.has(program)))];
}

function folderOf(directory: string, files: ProjectFiles): Folder {
  const folder = new Folder(files, directory);
  if (directory === "." || folder.paths.length > 0) return folder;
  const folders = new Set(files.paths.flatMap((path) => foldersUpFrom(posix.dirname(path))));
  const hint = suggest(directory, [...folders]);
  throw new SetupError(
    `The directory "${directory}" has no files on the base commit. ` +
      (hint.endsWith("?") ? hint : 'Commit it, or correct "directory" in greenbranch.yaml.'),
  );
}

/** Those with tests first: a package.json often holds only a formatter for a project in another language. */
async function detectToolchains(folder: Folder): Promise<Toolchain[]> {
  const found = [
    await detectNode(folder),
    await detectPython(folder),
    await detectRust(folder),
    detectGo(folder),
  ];
  const rank = ({ gates }: Toolchain) => ("test" in gates ? 2 : Math.min(1, Object.keys(gates).length));
  return found.filter((toolchain) => toolchain !== undefined).sort((a, b) => rank(b) - rank(a));
}

function gateOf([name, gate]: [string, NonNullable<Config["gates"]>[string]]): Gate {
  const { command, timeout } = typeof gate === "string" ? { command: gate, timeout: undefined } : gate;
  return { name, command, timeoutMs: timeout ? durationMs(timeout) : DEFAULT_TIMEOUT_MS };
}

function installOf({ install }: Config, folder: Folder, toolchain?: Toolchain): InstallSettings | null {
  if (install === undefined) return toolchain?.install ?? null;
  return install ? { manager: null, directory: folder.path, ...toolchain?.install, command: install } : null;
}

function coverageOf(
  { coverage }: Config,
  gates: GateCommands,
  toolchain?: Toolchain,
): CoverageSettings | null {
  if (coverage === false) return null;
  const detected = toolchain?.coverage(gates);
  const { report = detected?.report, min = 80 } = coverage ?? {};
  // A report that the user names is the whole project's, even if each package's has the same name.
  const isDetected = detected?.packages ? !coverage?.report : report === detected?.report;
  if (report !== undefined) return { ...(isDetected && detected), report, min };
  if (coverage?.min === undefined) return null;
  throw new SetupError(
    `greenbranch.yaml asks for ${min}% coverage, but no coverage tool was found. ` +
      `To measure it, ${toolchain?.coverageAdvice ?? REPORT_ADVICE}.`,
  );
}

function detectionNotes(toolchain: Toolchain, others: readonly Toolchain[]): string[] {
  const remedy = 'List your commands under "gates" in greenbranch.yaml to change that.';
  return [
    ...toolchain.missing.map((gate) => `No ${gate} script was found, so there is no ${gate} gate.`),
    ...others
      .filter(({ gates }) => Object.keys(gates).length > 0)
      .map(
        ({ manifest }) =>
          `The gates come from ${toolchain.manifest}; those of ${manifest} do not run. ${remedy}`,
      ),
  ];
}

function noGates(config: Config, folder: Folder): SetupError {
  if (config.gates) {
    return new SetupError(
      '"gates" in greenbranch.yaml is empty. List a command, or remove the key to detect them.',
    );
  }
  const projects = folder.paths
    .filter((path) => MANIFEST.test(path))
    .map((path) => posix.dirname(folder.pathOf(path)))
    .sort((a, b) => a.length - b.length);
  return new SetupError(
    "No gate was found on the base commit, so nothing could judge a change. " +
      'Commit a lint, build or test script, or list commands under "gates" in greenbranch.yaml.' +
      (projects.length > 0 ? ` For a sub-project, set "directory" there, such as to ${projects[0]}.` : ""),
  );
}
