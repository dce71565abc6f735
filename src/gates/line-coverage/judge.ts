import type { FileChange } from "../../workspace/types.ts";
import type { Trial } from "../blame.ts";
import { failedCheck } from "../results.ts";
import type { Coverage, GateResult } from "../verdict.ts";
import { coverageOfChange } from "./changed-lines.ts";
import { readReports, reportsOf } from "./report-file.ts";
import { needsTests } from "./source-files.ts";

/** Measures the changed lines, once the gates have run. */
export async function judgeCoverage(
  trial: Trial,
  gatesPassed: boolean,
): Promise<{ coverage: Coverage | null; failure?: GateResult }> {
  const { workspace, settings, baseline, commit, change } = trial;
  if (!settings.coverage || baseline.coverage === "none") return { coverage: null };
  const { min, packages } = settings.coverage;
  const folders = reportsOf(trial).map(({ folder }) => `${folder}/`);
  const isMeasured = ({ path }: FileChange) => !packages || folders.some((folder) => path.startsWith(folder));
  // 100% of no lines would be a false claim about code in packages that write no report.
  const code = change.files.filter(({ path, added }) => added.length > 0 && needsTests(path));
  if (code.length > 0 && !code.some(isMeasured)) return { coverage: null };

  const report = await readReports(trial);
  if ("fault" in report) {
    // A failed gate is reason enough for a missing report.
    if (!gatesPassed) return { coverage: null };
    const onBase = baseline.gates.find(({ name, passed }) => name === "coverage" && !passed);
    const note = onBase?.note ?? `The report, ${report.path}, ${report.fault}.`;
    return {
      coverage: null,
      failure: failedCheck("coverage", { class: onBase?.class ?? "tactical", note }, []),
    };
  }

  const coverage = await coverageOfChange({
    report,
    changes: change.files.filter(isMeasured),
    directory: settings.directory,
    min,
    readFile: (path) => workspace.repository.readFile(commit, path),
  });
  if (coverage.changedLines >= min) return { coverage };
  const note = `Tests run ${coverage.changedLines}% of the changed lines, and must run at least ${min}%.`;
  return { coverage, failure: failedCheck("coverage", { class: "tactical", note }, []) };
}
