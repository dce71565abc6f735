import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { shortHash } from "../core/hash.ts";
import { whileLocked } from "../workspace/lock.ts";
import { runOnBase, type BaseRequest } from "./base-run.ts";
import type { Baseline } from "./verdict.ts";

export interface BaselineRequest extends BaseRequest {
  /** Runs the gates again if the cached result is red. */
  readonly refresh?: boolean;
}

interface Stored {
  readonly formatVersion: number;
  readonly measuredAt: number;
  readonly baseline: Baseline;
}

const FORMAT_VERSION = 1;

/** The gates on the base, run once for a commit and its settings however many tasks ask. */
export async function baselineOf(request: BaselineRequest): Promise<Baseline> {
  const askedAt = Date.now();
  const file = await cacheFile(request);
  const cached = async () => {
    const stored = await readStored(file);
    const outdated = request.refresh && stored?.baseline.status === "red" && stored.measuredAt < askedAt;
    return outdated || (await isPruned(request, stored?.baseline.rewrittenTree))
      ? undefined
      : stored?.baseline;
  };

  const measure = async () => {
    const baseline = await runOnBase(request);
    if (baseline.status !== "environment") {
      const stored: Stored = { formatVersion: FORMAT_VERSION, measuredAt: Date.now(), baseline };
      await writeFileAtomic(file, JSON.stringify(stored));
    }
    return baseline;
  };
  return (await cached()) ?? whileLocked(file, request.signal, async () => (await cached()) ?? measure());
}

async function cacheFile({ workspace, settings, base }: BaseRequest): Promise<string> {
  const { directory, install, sandbox, env, gates, coverage, redBase } = settings;
  const key = shortHash([
    directory,
    install,
    sandbox,
    env,
    gates,
    coverage?.report,
    coverage?.variant,
    redBase,
    process.version,
  ]);
  const folder = join(workspace.cacheDirectory, "baselines");
  await mkdir(folder, { recursive: true });
  return join(folder, `${base}-${key}.json`);
}

/** No ref holds the tree that the gates left, so git may have collected it. */
async function isPruned({ workspace }: BaseRequest, tree: string | undefined): Promise<boolean> {
  return tree !== undefined && !(await workspace.repository.treeOf(tree).catch(() => undefined));
}

async function readStored(file: string): Promise<Stored | undefined> {
  try {
    const stored: Stored = JSON.parse(await readFile(file, "utf8"));
    return stored.formatVersion === FORMAT_VERSION ? stored : undefined;
  } catch {
    // Whatever is wrong with a cache entry, running the gates replaces it.
    return undefined;
  }
}
