import { SetupError } from "../../core/errors.ts";
import type { Checkout } from "../../workspace/types.ts";

export interface Measurement {
  readonly score: number;
  readonly feedback: string;
  /** The command gave no score, so the 0 stands in for one. */
  readonly failed: boolean;
}

const MAX_FEEDBACK_LENGTH = 4000;
/** The shell's exit codes for a program that it cannot run or find, which is no fault of the work. */
const unrunnable = [126, 127];

/** Runs a command that prints a score from 0 to 100 as its last line, and its feedback before that. */
export async function measure(checkout: Checkout, command: string, timeoutMs: number): Promise<Measurement> {
  const install = await checkout.install();
  if (install && install.exitCode !== 0)
    throw new Error(`The install failed.\n${install.output.slice(-MAX_FEEDBACK_LENGTH)}`);
  const { exitCode, timedOut, output } = await checkout.run(stdoutLast(command), { timeoutMs });
  const said = output.trim().slice(-MAX_FEEDBACK_LENGTH);
  const failure = (why: string) => ({
    score: 0,
    feedback: `The command ${why}.\n${said}`.trim(),
    failed: true,
  });
  if (timedOut) return failure("ran out of time");
  if (exitCode !== null && unrunnable.includes(exitCode)) {
    throw new SetupError(
      `A command that should give a score could not be run. Install or commit its program.\n${said}`,
    );
  }
  if (exitCode !== 0) return failure(exitCode === null ? "was killed" : `failed with exit code ${exitCode}`);

  const lines = said.split("\n");
  const last = lines.pop()?.trim() ?? "";
  if (!/^\d+(\.\d+)?$/.test(last) || Number(last) > 100) {
    return failure("did not print a number from 0 to 100 as its last line");
  }
  return { score: Number(last), feedback: lines.join("\n").trim(), failed: false };
}

/** Both streams arrive as one, and a late warning on stderr must not stand in the score's place. */
function stdoutLast(command: string): string {
  return `out=$(mktemp) || exit; (\n${command}\n) >"$out"; code=$?; echo; cat "$out"; rm -f "$out"; exit $code`;
}
