import { DEFAULT_TIMEOUT_MS } from "../../config/resolve.ts";
import { SetupError } from "../../core/errors.ts";
import { step } from "../../core/step.ts";
import { describeVerdict } from "../../gates/report.ts";
import type { CommandResult, Workspace } from "../../workspace/types.ts";
import { startOf } from "../artifacts/tree.ts";
import { sections } from "../briefing.ts";
import { workspaceOf } from "../host.ts";
import { progressOf } from "./progress.ts";
import { type Context, recordActs } from "./record.ts";

const MAX_OUTPUT = 4000;

interface Trial {
  readonly workspace: Workspace;
  readonly commit: string;
  readonly base: string;
  readonly signal: AbortSignal;
}

/** Runs the checkable criteria on a clean checkout of the work, and passes or returns it. */
export const check = step({
  kind: "check",
  queue: "gate",
  async run(context: Context) {
    const { stage, files } = progressOf(context);
    if (stage === "checking") {
      const workspace = await workspaceOf(context);
      const commit = await startOf(context, workspace, files);
      const trial = { workspace, commit, base: context.input.base ?? commit, signal: context.signal };
      const reasons = [...(await failedGates(context, trial)), ...(await failedCommands(context, trial))];
      await recordActs(context, reasons.length > 0 ? { kind: "returned", reasons } : { kind: "passed" });
    }
    return { outcome: "ok", output: null };
  },
});

async function failedGates({ input }: Context, trial: Trial): Promise<string[]> {
  const { gates: named, coverage: min } = input.terms.checks;
  if (named.length === 0 && min === null) return [];
  const { checkCommit } = await import("../../gates/check.ts");
  const { gates, coverage } = input.settings;
  const settings = {
    ...input.settings,
    // Any gate may be the one that writes the coverage report.
    gates: gates.filter(({ name }) => min !== null || named.includes(name)),
    coverage: coverage && min !== null ? { ...coverage, min } : null,
  };
  await trial.workspace.obtain(trial.base);
  const { verdict } = await checkCommit({ ...trial, settings });
  if (verdict.class === "environment") throw new SetupError(describeVerdict(verdict));
  if (!verdict.passed) return [describeVerdict(verdict)];
  if (min === null || verdict.coverage) return [];
  throw new SetupError('The gates wrote no coverage report. Set "coverage" in greenbranch.yaml.');
}

async function failedCommands({ input }: Context, { workspace, ...lease }: Trial): Promise<string[]> {
  const reasons = [];
  // Each has a checkout of its own, so that none passes on what another left behind.
  for (const command of input.terms.checks.commands) {
    const checkout = await workspace.lease(lease);
    try {
      const install = await checkout.install();
      if (install && install.exitCode !== 0) return [failure("The install", install)];
      const result = await checkout.run(command, { timeoutMs: DEFAULT_TIMEOUT_MS });
      if (result.exitCode !== 0) reasons.push(failure(`\`${command}\``, result));
    } finally {
      await checkout.release();
    }
  }
  return reasons;
}

function failure(what: string, { timedOut, output }: CommandResult): string {
  return sections(`${what} ${timedOut ? "timed out" : "failed"}.`, output.trim().slice(-MAX_OUTPUT));
}
