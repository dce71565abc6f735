import { posix } from "node:path";
import { reportsOf } from "./line-coverage/report-file.ts";
import { LIMITS } from "./results.ts";
import { runGate, type Site } from "./run.ts";
import type { Rewrite } from "./verdict.ts";

/** What the gates did to the commit's own files. New files are by-products, and so is a committed coverage report. */
export async function rewriteOf(site: Site): Promise<Rewrite> {
  const { repository } = site.workspace;
  const reports = reportsOf(site);
  const [tree, left] = await Promise.all([
    repository.treeOf(site.commit),
    site.checkout.snapshot(
      (path) => site.layout.has(path) && !reports.some((report) => isOutputOf(report.path, path)),
    ),
  ]);
  if (left === tree) return {};
  const { files } = await repository.diffStat(tree, left);
  return { rewrittenTree: left, rewrittenPaths: files.slice(0, LIMITS.files).map(({ path }) => path) };
}

/** A formatter leaves its own work alone. A gate that writes a log or a time does not. */
export async function rewritesAgain(site: Site, first: Rewrite): Promise<boolean> {
  for (const gate of site.settings.gates) await runGate(site, gate);
  return (await rewriteOf(site)).rewrittenTree !== first.rewrittenTree;
}

export function neverSettles(paths: readonly string[]): string {
  return `The gates change tracked files each time that they run, so no commit can pass. Remove those files from git and ignore them. The gates changed: ${paths.join(", ")}.`;
}

function isOutputOf(report: string, path: string): boolean {
  const folder = posix.dirname(report);
  return path === report || (posix.basename(folder) === "coverage" && path.startsWith(`${folder}/`));
}
