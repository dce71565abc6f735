import { posix } from "node:path";
import { LIMITS } from "./results.ts";
import type { Site } from "./run.ts";
import type { Verdict } from "./verdict.ts";

export type Rewrite = Pick<Verdict, "rewrittenTree" | "rewrittenPaths">;

/** What the gates did to the commit's own files. New files are by-products, and so is a committed coverage report. */
export async function rewriteOf(site: Site): Promise<Rewrite> {
  const { repository } = site.workspace;
  const [tree, left] = await Promise.all([repository.treeOf(site.commit), site.checkout.snapshot()]);
  if (left === tree) return {};
  const paths = (await repository.changes(tree, left))
    .filter(({ status, oldPath }) => status !== "added" && !isCoverageOutput(site, oldPath))
    .map(({ oldPath }) => oldPath);
  if (paths.length === 0) return {};
  return {
    rewrittenTree: await repository.takePaths(tree, left, paths),
    rewrittenPaths: paths.slice(0, LIMITS.files),
  };
}

function isCoverageOutput({ settings: { coverage, directory } }: Site, path: string): boolean {
  if (!coverage) return false;
  const report = posix.join(directory, coverage.report);
  const folder = posix.dirname(report);
  return path === report || (posix.basename(folder) === "coverage" && path.startsWith(`${folder}/`));
}
