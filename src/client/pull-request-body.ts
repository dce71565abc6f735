import prettyMs from "pretty-ms";
import { summarizeVerdict } from "../gates/report.ts";
import type { Assignment } from "../steps/assignment.ts";
import { section, sections } from "../steps/briefing.ts";
import { describeCost } from "./money.ts";
import type { RunResult } from "./result.ts";
import type { RunUpdate } from "./watch.ts";

/** GitHub takes 65,536 characters. The evidence is short, and the ADR has the rest. */
const MAX_ADR_LENGTH = 56_000;

/** The evidence comes first, so that nothing a model wrote can hide it. */
export function pullRequestBody({ result, adr }: RunUpdate, { task, base }: Assignment): string {
  const stack = base.prerequisites.map(({ taskId, branch }) => `${taskId} (\`${branch}\`)`);
  return sections(
    `Task: ${task.id}`,
    stack.length > 0 && `Builds on ${stack.join(" and ")}, to be merged first.`,
    section("Gates", evidenceOf(result)),
    section("Cost", costOf(result)),
    cut(adr),
  );
}

function evidenceOf({ iterations, commit, baseline }: RunResult): string {
  const rows = (iterations.at(-1)?.gates ?? []).map(
    ({ name, passed, flaky, tolerated, testCount, durationMs }) => {
      const notes = [
        passed ? "passed" : "failed",
        testCount !== undefined && `tests: ${testCount}`,
        flaky && "only on a second try",
        tolerated && "apart from failures that the base has too",
      ];
      return `| ${name.replaceAll("|", "\\|")} | ${notes.filter(Boolean).join(", ")} | ${prettyMs(durationMs)} |`;
    },
  );
  const history = iterations.map((iteration, index) => {
    const sentBack = iteration.rejected ? `. Sent back by ${iteration.rejected.by}` : "";
    return `${index + 1}. ${summarizeVerdict({ ...iteration, unclear: false })}${sentBack}`;
  });
  if (rows.length === 0) return "The workflow ran no gate.";
  return sections(
    `Run on the files of ${commit}.${baseline ? ` The base was ${baseline.status}.` : ""}`,
    ["| Gate | Result | Time |", "| --- | --- | --- |", ...rows].join("\n"),
    "Iterations:",
    history.join("\n"),
  );
}

function costOf({ usage }: RunResult): string {
  const { modelCalls, inputTokens, outputTokens } = usage;
  return `${describeCost(usage)}: ${modelCalls} model calls, ${inputTokens} tokens in and ${outputTokens} out.`;
}

function cut(text: string | undefined): string | undefined {
  return text && text.length > MAX_ADR_LENGTH
    ? `${text.slice(0, MAX_ADR_LENGTH)}\n\n(Cut short here.)`
    : text;
}
