import type { GateContext } from "./run.ts";

export interface FixerRequest extends GateContext {
  readonly base: string;
  readonly commit: string;
  /** The files that the fixer may change, so that it does not reformat what the task never touched. */
  readonly paths: readonly string[];
}

/** Runs the project's own fixer, and returns the commit's tree with what it did to `paths`. */
export async function runFixer({
  workspace,
  settings,
  base,
  commit,
  paths,
  signal,
}: FixerRequest): Promise<string> {
  const { repository } = workspace;
  const tree = await repository.treeOf(commit);
  if (settings.fix === null || paths.length === 0) return tree;

  const checkout = await workspace.lease({ commit, base, signal });
  try {
    // A failed install is for the gates to report.
    const install = await checkout.install();
    if (install && install.exitCode !== 0) return tree;
    const timeoutMs = Math.max(...settings.gates.map((gate) => gate.timeoutMs));
    const { exitCode, timedOut } = await checkout.run(settings.fix, { timeoutMs });
    // A fixer exits with an error when faults remain, but one that was killed may have left a file half written.
    if (timedOut || exitCode === null || exitCode > 128) return tree;
    const fixable = new Set(paths);
    return await checkout.snapshot((path) => fixable.has(path));
  } finally {
    await checkout.release();
  }
}
