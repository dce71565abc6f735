import type { Gate, GateSettings } from "../config/settings.ts";
import type { Checkout, CommandResult, Workspace } from "../workspace/types.ts";
import { Layout } from "./diagnostics/paths.ts";
import { readOutput, type Reading } from "./diagnostics/read.ts";
import type { Baseline } from "./verdict.ts";

export interface GateContext {
  readonly workspace: Workspace;
  readonly settings: GateSettings;
  readonly signal: AbortSignal;
}

/** One command, run once, with its output read. */
export interface GateRun extends Reading, Omit<CommandResult, "output"> {
  readonly name: string;
  readonly failed: boolean;
}

/** A commit in a checkout of its own. */
export interface Site extends GateContext {
  readonly commit: string;
  readonly checkout: Checkout;
  readonly layout: Layout;
}

export async function withSite<T>(
  { workspace, settings, signal }: GateContext,
  { commit, base }: { commit: string; base: string },
  use: (site: Site) => Promise<T>,
): Promise<T> {
  const files = await workspace.repository.listFiles(commit);
  const checkout = await workspace.lease({ commit, base, signal });
  try {
    const layout = new Layout({ root: checkout.root, directory: settings.directory, files });
    return await use({ workspace, settings, signal, commit, checkout, layout });
  } finally {
    await checkout.release();
  }
}

export async function runGate({ checkout, layout }: Site, gate: Gate): Promise<GateRun> {
  return readRun(gate.name, await checkout.run(gate.command, { timeoutMs: gate.timeoutMs }), layout);
}

/** The install, if it failed. */
export async function failedInstall({ checkout, layout }: Site): Promise<GateRun | undefined> {
  const result = await checkout.install();
  const run = result && readRun("install", result, layout);
  return run?.failed ? run : undefined;
}

export function readRun(name: string, { output, ...result }: CommandResult, layout: Layout): GateRun {
  const reading = readOutput(output, layout);
  const failed = result.exitCode !== 0 || result.timedOut;
  const errors = reading.problems.filter((problem) => !problem.warning);
  // Warnings are the cause only where nothing else can be: no error, no test run, and a linter's exit code.
  const deniedWarnings = errors.length === 0 && reading.testCount === undefined && result.exitCode === 1;
  const problems = deniedWarnings ? reading.problems : errors;
  return { ...result, ...reading, name, failed, problems: failed ? problems : [] };
}

/** The gates as they run on a change: with the coverage variant, where it worked on the base. */
export function gatesFor({ gates, coverage }: GateSettings, baseline: Pick<Baseline, "coverage">): Gate[] {
  const variant = baseline.coverage === "variant" ? coverage?.variant : undefined;
  return gates.map((gate) => (gate.name === variant?.gate ? { ...gate, command: variant.command } : gate));
}
