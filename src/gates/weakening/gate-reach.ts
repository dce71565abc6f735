import { posix } from "node:path";
import { scriptsOf } from "../../config/manifest.ts";
import { scriptCall, scriptsNamed } from "../../config/scripts.ts";
import type { GateSettings } from "../../config/settings.ts";
import { type Command, commandsOf, hasFlag, programOf, textsOf, toolName, uses } from "../../config/shell.ts";
import type { CommitFiles } from "../imports/commit-files.ts";
import { SAMPLE_FOLDER } from "../imports/syntax.ts";
import { MAKEFILES, parseMakefile } from "./makefile.ts";

const INSTALL_HOOKS = ["preinstall", "install", "postinstall", "prepublish", "prepare", "dependencies"];
const WRAPPERS = /^(npx|bunx|pnpx|exec|run|dlx|env|cross-env|dotenv|c8|nyc|uv|poetry|npm|pnpm|yarn)$/;
const INTERPRETERS = /^(node|tsx|ts-node|jiti|esno|vite-node|zx|bun|deno|sh|bash|source|\.|python[\d.]*)$/;
const FILE_FLAGS =
  /^(-[cprf]|--(config(-file|-path)?|project|tsconfig|require|import|loader|preload|setup|file|ignore-path|rcfile))$/;
/** Only some parts of these matter to the gates, so they are not compared whole. */
const MANIFEST = /(^|\/)(package\.json|pyproject\.toml|setup\.cfg|[^/]*\.txt)$/;
/** A gate that runs the project's own program is testing it, not relying on it. */
export const PRODUCT_FOLDER = /(^|\/)(src|lib|app)\//;

/** What the gates and the install run on one commit, followed through scripts and Makefiles. */
export class GateReach {
  /** Names of package scripts and Make targets, by the file that defines them. */
  readonly entries = new Map<string, Set<string>>();
  /** Scripts that commands run, and configs that they name. */
  readonly files = new Set<string>();
  /** Those of the files that are run, rather than named by a flag. */
  readonly scripts = new Set<string>();
  readonly programs = new Set<string>();
  readonly #commit: CommitFiles;

  private constructor(commit: CommitFiles) {
    this.#commit = commit;
  }

  static async of(commit: CommitFiles, { gates, directory, install }: GateSettings): Promise<GateReach> {
    const reach = new GateReach(commit);
    for (const { command } of gates) await reach.#follow(command, directory);
    if (install) await reach.#follow(install.command, install.directory);
    await reach.#followScripts(INSTALL_HOOKS, reach.#allManifests());
    return reach;
  }

  async #follow(script: string, start: string): Promise<void> {
    // Subshells are not tracked, so a command may run in any folder entered so far.
    const folders = [start];
    for (const command of commandsOf(script)) {
      const [program, target] = textsOf(command);
      if (program === "cd" && target)
        folders.push(...new Set([start, folders.at(-1) ?? start].map((from) => posix.join(from, target))));
      else for (const folder of new Set(folders.slice(-2))) await this.#followCommand(command, folder);
    }
  }

  async #followCommand(command: Command, folder: string): Promise<void> {
    const call = scriptCall(command);
    if (call) {
      const manifests = call.elsewhere
        ? this.#allManifests()
        : this.#commit.above(folder, "package.json").slice(0, 1);
      await this.#followScripts(call.names, manifests);
    }
    if (uses(command, "make", "just")) await this.#followTargets(command, folder);

    const words = textsOf(command).slice(Math.max(0, textsOf(command).indexOf(programOf(command) ?? "")));
    const operands = words.filter(
      (word, index) => !/^-|=/.test(word) && !FILE_FLAGS.test(words[index - 1] ?? ""),
    );
    const [program = "", argument] = operands.slice(
      operands.findIndex((word) => !WRAPPERS.test(toolName(word))),
    );
    const interprets = INTERPRETERS.test(toolName(program)) && !hasFlag(command, "--check", "--test");
    this.programs.add(toolName(program));
    if (argument && hasFlag(command, "-m")) this.programs.add(argument);

    const split = words.flatMap((word) => (word.startsWith("-") ? word.split("=") : word));
    const named =
      hasFlag(command, "--check") && uses(command, "node")
        ? []
        : split.filter((_, index) => FILE_FLAGS.test(split[index - 1] ?? ""));
    const run = [program, ...(interprets && argument ? [argument] : [])].filter(
      (word) => !PRODUCT_FOLDER.test(word),
    );
    for (const word of [...run, ...named]) {
      const path = this.#fileAt(posix.join(folder, word));
      if (path === undefined) continue;
      if (run.includes(word)) this.scripts.add(path);
      await this.#followFile(path, folder);
    }
  }

  #fileAt(written: string): string | undefined {
    return ["", ".js", ".cjs", ".mjs", ".ts"]
      .map((ending) => written + ending)
      .find((path) => this.#commit.paths.has(path) && !MANIFEST.test(path));
  }

  async #followFile(path: string, folder: string): Promise<void> {
    if (this.files.has(path)) return;
    this.files.add(path);
    const text = await this.#commit.read(path);
    if (path.endsWith(".sh") || /^#!.*\b(ba|z)?sh\b/.test(text)) await this.#follow(text, folder);
  }

  async #followScripts(names: readonly string[], manifests: readonly string[]): Promise<void> {
    for (const path of manifests) {
      const scripts = scriptsOf(await this.#commit.manifest(path));
      for (const name of scriptsNamed(names, scripts)) {
        if (this.#enter(path, name)) await this.#follow(scripts.get(name) ?? "", posix.dirname(path));
      }
    }
  }

  async #followTargets(command: Command, from: string): Promise<void> {
    const words = textsOf(command);
    const folder = posix.join(from, (words.includes("-C") && words[words.indexOf("-C") + 1]) || ".");
    for (const path of MAKEFILES.map((name) => posix.join(folder, name)).filter((each) =>
      this.#commit.paths.has(each),
    )) {
      const { rules } = parseMakefile(await this.#commit.read(path));
      const named = words.filter((word) => rules.has(word));
      const goals = named.length > 0 ? named : [...rules.keys()].slice(0, 1);
      for (const goal of goals) {
        const rule = rules.get(goal);
        if (!rule || !this.#enter(path, goal)) continue;
        goals.push(...rule.needs);
        await this.#follow(rule.recipe.join("\n").replaceAll("$(MAKE)", "make"), folder);
      }
    }
  }

  /** False if it has been followed before. */
  #enter(path: string, name: string): boolean {
    const names = this.entries.getOrInsert(path, new Set());
    if (names.has(name)) return false;
    names.add(name);
    return true;
  }

  #allManifests(): string[] {
    return this.#commit.named("package.json").filter((path) => !SAMPLE_FOLDER.test(path));
  }
}
