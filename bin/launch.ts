import { main } from "../src/cli/main.ts";

/** Hands the built-in workflows to the CLI. They load only for commands that run something. */
export function launch(args: readonly string[]): Promise<never> {
  return main(args, async () => (await import("../workflows/index.ts")).builtInWorkflows);
}
