import type { Folder } from "../project.ts";
import { hasFlag, uses } from "../shell.ts";
import { REPORT_ADVICE, type Toolchain, withReportFlags } from "./toolchain.ts";

const PROFILE = "coverage.out";

export function detectGo(folder: Folder): Toolchain | undefined {
  if (!folder.has("go.mod")) return undefined;
  return {
    manifest: "go.mod",
    install: { command: "go mod download", manager: "go", directory: folder.path },
    // Without -o, a module with one program would leave its binary among the sources.
    gates: { lint: "go vet ./...", build: "go build -o /dev/null ./...", test: "go test ./..." },
    missing: [],
    fixers: () => ["go fmt ./..."],
    coverage: (gates) =>
      withReportFlags(gates, (command) => uses(command, "go") && hasFlag(command, "test"), {
        report: PROFILE,
        // Without -coverpkg, code that only another package's tests run would count as uncovered.
        flags: `-coverpkg=./... -coverprofile=${PROFILE}`,
      }),
    coverageAdvice: REPORT_ADVICE,
  };
}
