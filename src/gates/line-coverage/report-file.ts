import { readFile, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";
import { quote } from "../../config/shell.ts";
import type { Site } from "../run.ts";
import { parseReport, type LineCoverage } from "./formats.ts";

const MAX_MEGABYTES = 64;
const EMPTY = "names no file of the project";
const REMOVE_TIMEOUT_MS = 60_000;

/** Removes a report that was committed or left over, so that only the gates now to run can supply one. */
export async function clearReport(site: Site): Promise<void> {
  const report = site.settings.coverage?.report;
  if (report === undefined || !(await hasReport(site))) return;
  await site.checkout.run(`rm -f -- ${quote(report)}`, { timeoutMs: REMOVE_TIMEOUT_MS });
  if (await hasReport(site)) throw new Error(`The old coverage report, ${report}, could not be removed.`);
}

async function hasReport(site: Site): Promise<boolean> {
  return (await findReport(site)) !== undefined;
}

/** Whether there is a report that a change can be measured by. One that names only built files is of no use. */
export async function hasUsableReport(site: Site): Promise<boolean> {
  const report = await readReport(site);
  // It may be empty as long as no test loads any code.
  return "fault" in report
    ? report.fault === EMPTY
    : [...report.keys()].some((path) => site.layout.has(path));
}

/** The report's content, or what is wrong with it. */
export async function readReport(site: Site): Promise<LineCoverage | { fault: string }> {
  const found = await findReport(site);
  if (!found) return { fault: "was not written" };
  if (found.size > MAX_MEGABYTES * 2 ** 20) return { fault: `is larger than ${MAX_MEGABYTES} MB` };
  try {
    const coverage = await parseReport(await readFile(found.path, "utf8"), site.layout.locator());
    return coverage.size > 0 ? coverage : { fault: EMPTY };
  } catch {
    return { fault: "is not valid lcov, Istanbul JSON or Cobertura" };
  }
}

/** This process is outside the sandbox, so it follows no link out of the checkout. */
async function findReport({ checkout, settings }: Site): Promise<{ path: string; size: number } | undefined> {
  if (!settings.coverage) return undefined;
  const named = join(checkout.root, settings.directory, settings.coverage.report);
  const path = await realpath(named).catch(() => undefined);
  if (!path?.startsWith((await realpath(checkout.root)) + sep)) return undefined;
  const stats = await stat(path);
  return stats.isFile() ? { path, size: stats.size } : undefined;
}
