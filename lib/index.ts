// The package's entry point: the public API, joined with the built-in workflows that are written against it.
import { type Client, type ConnectOptions, connect as connectWith } from "../src/client/client.ts";
import { builtInWorkflows } from "../workflows/index.ts";

export * from "../src/index.ts";
export { feature } from "../workflows/feature.ts";
export type { FeatureSteps } from "../workflows/feature/steps.ts";

/** Opens the repository with the built-in workflows, those of its config, and any that are given. */
export function connect(options?: ConnectOptions): Promise<Client> {
  return connectWith(options, builtInWorkflows);
}
