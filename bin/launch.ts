import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { main } from "../src/cli/main.ts";

/** Hands the built-in workflows to the CLI. They load only for commands that run something. */
export function launch(args: readonly string[]): Promise<never> {
  // Beside the code, since another user could plant files in the usual temporary folder.
  enableCompileCache(join(import.meta.dirname, "../.compile-cache"));
  return main(args, async () => (await import("../workflows/index.ts")).builtInWorkflows);
}
