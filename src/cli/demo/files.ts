import { join } from "node:path";

// Built code lies one folder deeper than its source.
const PACKAGE_ROOT = join(
  import.meta.dirname,
  import.meta.filename.endsWith(".ts") ? "../../.." : "../../../..",
);

export const SAMPLE_PROJECT = join(PACKAGE_ROOT, "examples/demo/project");

/** One folder per task: its `answers.yaml`, and the files that each `iteration-N` writes. */
export const SCRIPT = join(PACKAGE_ROOT, "examples/demo/script");
