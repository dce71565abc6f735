import type { GateSettings } from "../../config/settings.ts";
import { shortHash } from "../../core/hash.ts";
import type { FileChange, Repository } from "../../workspace/types.ts";
import { CommitFiles } from "../imports/commit-files.ts";
import type { Finding } from "../verdict.ts";
import type { Comparison, Evidence } from "./evidence.ts";
import { changedGateConfig } from "./gate-config.ts";
import { committedPackages, ignoredSources } from "./hidden-files.ts";
import { rewrittenSnapshots } from "./snapshots.ts";
import { FIXTURE_FOLDER, readSource, SOURCE_FILE, type SourceChange } from "./source.ts";
import { addedSuppressions } from "./suppressions.ts";
import { weakenedTests } from "./tests.ts";

/**
 * The ways in which a change weakens the gates rather than meets them. The line of something removed is
 * its line on the base.
 */
export async function findWeakening(request: {
  repository: Repository;
  base: string;
  commit: string;
  changes: readonly FileChange[];
  settings: GateSettings;
  /** Packages that the design names, with or without a version. */
  allowedPackages: readonly string[];
}): Promise<Finding[]> {
  const { repository, base, commit, changes, settings } = request;
  const [before, after] = await Promise.all([
    CommitFiles.of(repository, base),
    CommitFiles.of(repository, commit),
  ]);
  const allowedPackages = request.allowedPackages.map((name) => name.replace(/(?<=.)[@=<>~[ ].*/, ""));
  const comparison = { before, after, changes, settings, allowedPackages };
  const sources = await changedSources(comparison);
  return withIds([
    ...(await changedGateConfig(comparison)),
    ...committedPackages(comparison),
    ...(await ignoredSources(comparison)),
    ...weakenedTests(sources),
    ...rewrittenSnapshots(comparison),
    ...addedSuppressions(sources),
  ]);
}

async function changedSources({ before, after, changes }: Comparison): Promise<SourceChange[]> {
  const isSource = (path: string) => SOURCE_FILE.test(path) && !FIXTURE_FOLDER.test(path);
  const read = async (files: CommitFiles, path: string) =>
    readSource(path, isSource(path) ? await files.read(path) : "");
  const sources: SourceChange[] = [];
  for (const { path, oldPath } of changes) {
    if (!isSource(path) && !isSource(oldPath)) continue;
    sources.push({ before: await read(before, oldPath), after: await read(after, path) });
  }
  return sources;
}

/** A second weakening just like an approved one gets an id of its own. */
function withIds(evidence: readonly Evidence[]): Finding[] {
  const counts = new Map<string, number>();
  return evidence.map(({ identity, ...finding }) => {
    const key = `${finding.kind}\0${finding.file}\0${identity}`;
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    return { id: `${finding.kind}-${shortHash([key, count])}`, ...finding };
  });
}
