import { type Command, commandsOf, hasFlag, positionOf, programOf, quote, textsOf, uses } from "../shell.ts";
import { type NodeProject, standalone, toolCommands, withFlags } from "./node-project.ts";
import { type CoverageSource, type GateCommands, reportFolder, testsFirst } from "./toolchain.ts";

/** One gate, and one of the commands that it runs. */
interface Site {
  readonly line: string;
  readonly command: Command;
  readonly project: NodeProject;
}

/** A command line that does all that the gate does and also writes `lcov.info` into `folder`. */
type Measured = { readonly line: string; readonly folder: string } | undefined;

export function nodeCoverage(gates: GateCommands, project: NodeProject): CoverageSource | undefined {
  const sites = testsFirst(gates).flatMap(([gate, line]) =>
    toolCommands(line, project).map((command) => ({ gate, line, command, project })),
  );
  for (const measure of [reportAfterwards, vitest, jest, bun, wrapped, nodeTest]) {
    for (const site of sites) {
      const measured = measure(site);
      if (!measured) continue;
      return { report: `${measured.folder}/lcov.info`, variant: { gate: site.gate, command: measured.line } };
    }
  }
  return undefined;
}

/** c8 and nyc keep their raw data, so the project's own reporters can stay as they are. */
function reportAfterwards({ line, command, project }: Site): Measured {
  const tool = ["c8", "nyc"].find((name) => uses(command, name));
  if (!tool) return undefined;
  const folder = valueOf(command, "--report-dir", "--reports-dir") ?? reportFolder(project.folder);
  const data = valueOf(command, "--temp-directory", "--temp-dir");
  const report = `${project.manager.exec} ${tool} report --reporter=lcovonly --check-coverage=false`;
  return {
    folder,
    line: `${line} && ${report} --report-dir=${quote(folder)}${data ? ` --temp-directory=${quote(data)}` : ""}`,
  };
}

function vitest(site: Site): Measured {
  const { command, project } = site;
  const provider = ["v8", "istanbul", "c8"].filter((name) =>
    project.dependencies.has(`@vitest/coverage-${name}`),
  );
  if (!uses(command, "vitest") || provider.length === 0 || hasFlag(command, "--typecheck.only"))
    return undefined;
  const folder = valueOf(command, "--coverage.reportsDirectory") ?? reportFolder(project.folder);
  const flags = [
    "--coverage.enabled",
    ...(provider.join() === "istanbul" ? ["--coverage.provider=istanbul"] : []),
    `--coverage.reportsDirectory=${quote(folder)}`,
  ];
  return {
    folder,
    line: addFlags(site, (given) => [
      ...lacking(given, flags).filter(
        (flag) => flag !== "--coverage.enabled" || !hasFlag(given, "--coverage"),
      ),
      "--coverage.reporter=lcovonly",
    ]),
  };
}

function jest(site: Site): Measured {
  const { command, project } = site;
  const wrapsJest = uses(command, "react-scripts", "craco", "tsdx", "dts") && hasFlag(command, "test");
  if (!uses(command, "jest") && !wrapsJest) return undefined;
  const given = valueOf(command, "--coverageDirectory");
  const folder = given ?? reportFolder(project.folder);
  // Jest resolves a relative folder against its rootDir, which is often `src`.
  const flags = ["--coverage", `--coverageDirectory="$PWD/${folder}"`];
  return { folder, line: addFlags(site, (own) => [...lacking(own, flags), "--coverageReporters=lcovonly"]) };
}

function bun(site: Site): Measured {
  const { command, project } = site;
  if (programOf(command) !== "bun" || textsOf(command)[positionOf(command, "bun") + 1] !== "test")
    return undefined;
  const folder = valueOf(command, "--coverage-dir") ?? reportFolder(project.folder);
  const flags = ["--coverage", `--coverage-dir=${quote(folder)}`];
  return { folder, line: addFlags(site, (own) => [...lacking(own, flags), "--coverage-reporter=lcov"]) };
}

/** The project has c8 or nyc, but runs it from another script. */
function wrapped({ line, command, project }: Site): Measured {
  const tool = ["c8", "nyc"].find((name) => project.dependencies.has(name));
  const runsTests = uses(command, "mocha", "_mocha", "ava", "tape", "uvu", "jasmine", "qunit", "node", "tsx");
  if (!tool || !runsTests) return undefined;
  const folder = reportFolder(project.folder);
  const simple = commandsOf(line).length === 1 && /^\w+ /.test(line) && project.manager.name !== "yarn";
  const flags = `--reporter=lcovonly --check-coverage=false --report-dir=${folder}`;
  return {
    folder,
    line: `${project.manager.exec} ${tool} ${flags} ${simple ? line : `sh -c ${quote(line)}`}`,
  };
}

function nodeTest(site: Site): Measured {
  const { line, command, project } = site;
  const words = textsOf(command);
  const start = words.indexOf("--test") + 1;
  if (!uses(command, "node", "tsx") || start === 0 || runsCompiledCode(site)) return undefined;
  const folder = reportFolder(project.folder);
  const lcov = `--experimental-test-coverage --test-reporter=lcov --test-reporter-destination=${folder}/lcov.info`;
  const spec = "--test-reporter=spec --test-reporter-destination=stdout";

  // Node reads no flag after the first file name, and pairs reporters with destinations by position.
  const open =
    words.slice(start).every((word) => word.startsWith("-")) && !hasFlag(command, "--test-reporter");
  const once = open ? withFlags(line, command, () => [lcov, spec], project) : undefined;
  if (once) return { folder, line: `mkdir -p ${folder} && ${once}` };

  const isReporter = (word = "") => /^--test-reporter(-destination)?$/.test(word);
  const again = command
    .toSpliced(start, 0, { text: "", source: lcov })
    .filter(({ text }, index, all) => !isReporter(text.split("=")[0]) && !isReporter(all[index - 1]?.text));
  return { folder, line: `${line} && mkdir -p ${folder} && ${standalone(again, project)}` };
}

/** Node's own report would then name the compiled files, and every changed line would look uncovered. */
function runsCompiledCode({ command, project }: Site): boolean {
  return textsOf(command).some((word) => {
    const [, folder] = /^(?:\.\/)?(dist|build|out|lib)(?:\/|$)/.exec(word) ?? [];
    return folder !== undefined && !project.folder.hasFolder(folder);
  });
}

/** Flags reach only a script's last command. Any other runs a second time, after the whole gate. */
function addFlags({ line, command, project }: Site, flags: (given: Command) => readonly string[]): string {
  return (
    withFlags(line, command, flags, project) ??
    `${line} && ${standalone(command, project)} ${flags(command).join(" ")}`
  );
}

/** Runners refuse a flag that is given twice. */
function lacking(command: Command, flags: readonly string[]): string[] {
  return flags.filter((flag) => !hasFlag(command, flag.replace(/=.*/, "")));
}

function valueOf(command: Command, ...flags: string[]): string | undefined {
  const words = textsOf(command).flatMap((word) => (word.startsWith("--") ? word.split("=") : word));
  const position = words.findIndex((word) => flags.includes(word));
  const value = position < 0 ? undefined : words[position + 1]?.replace(/^\.\/|\/$/g, "");
  return value && !/^[/~$]|\.\./.test(value) ? value : undefined;
}
