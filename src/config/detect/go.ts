import type { Folder } from "../project.ts";
import { REPORT_ADVICE, type Toolchain } from "./toolchain.ts";

export function detectGo(folder: Folder): Toolchain | undefined {
  if (!folder.has("go.mod")) return undefined;
  return {
    manifest: "go.mod",
    install: { command: "go mod download", manager: "go", directory: folder.path },
    // Without -o, a module with one program would leave its binary among the sources.
    gates: { lint: "go vet ./...", build: "go build -o /dev/null ./...", test: "go test ./..." },
    missing: [],
    fixers: () => ["go fmt ./..."],
    coverage: () => undefined,
    coverageAdvice: REPORT_ADVICE,
  };
}
