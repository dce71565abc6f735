import { cp, mkdtemp } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Assignment } from "../../steps/assignment.ts";
import { measure, type Measurement } from "../../steps/committee/measure.ts";
import { type Host, workspaceOn } from "../../steps/host.ts";
import type { Scenario } from "./scenario.ts";

const TIMEOUT_MS = 5 * 60_000;

interface Work extends Pick<Assignment, "base" | "settings"> {
  readonly commit: string;
}

/** Runs a hidden check in the sandbox, on a checkout that is made after every agent has finished. */
export async function runCheck(
  host: Host,
  { project, checks }: Scenario,
  { commit, base, settings }: Work,
  check: string,
  signal: AbortSignal,
): Promise<Measurement> {
  const workspace = await workspaceOn(host, settings);
  const checkout = await workspace.lease({ commit, base: base.commit, signal });
  try {
    // A name that nobody could foresee, so no link in the commit can lead the copy elsewhere.
    const folder = await mkdtemp(join(checkout.root, ".hidden-"));
    await cp(checks, join(folder, "checks"), { recursive: true });
    await cp(project, join(folder, "original"), { recursive: true });
    const inside = `$PWD/${basename(folder)}`;
    return await measure(
      checkout,
      `export CHECKS="${inside}/checks" ORIGINAL="${inside}/original"\n${check}`,
      TIMEOUT_MS,
    );
  } finally {
    await checkout.release();
  }
}
