import type { Trial } from "../blame.ts";
import { failedCheck } from "../results.ts";
import type { Coverage, GateResult } from "../verdict.ts";
import { coverageOfChange } from "./changed-lines.ts";
import { readReport } from "./report-file.ts";

/** Measures the changed lines, once the gates have run. */
export async function judgeCoverage(
  trial: Trial,
  gatesPassed: boolean,
): Promise<{ coverage: Coverage | null; failure?: GateResult }> {
  const { workspace, settings, baseline, commit, change } = trial;
  if (!settings.coverage || baseline.coverage === "none") return { coverage: null };
  const { min } = settings.coverage;

  const report = await readReport(trial);
  if ("fault" in report) {
    // A failed gate is reason enough for a missing report.
    if (!gatesPassed) return { coverage: null };
    const onBase = baseline.gates.find(({ name, passed }) => name === "coverage" && !passed);
    const note = onBase?.note ?? `The report, ${settings.coverage.report}, ${report.fault}.`;
    return {
      coverage: null,
      failure: failedCheck("coverage", { class: onBase?.class ?? "tactical", note }, []),
    };
  }

  const coverage = await coverageOfChange({
    report,
    changes: change.files,
    directory: settings.directory,
    min,
    readFile: (path) => workspace.repository.readFile(commit, path),
  });
  if (coverage.changedLines >= min) return { coverage };
  const note = `Tests run ${coverage.changedLines}% of the changed lines, and must run at least ${min}%.`;
  return { coverage, failure: failedCheck("coverage", { class: "tactical", note }, []) };
}
