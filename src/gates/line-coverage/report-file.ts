import { readFile, realpath, stat } from "node:fs/promises";
import { join, posix, sep } from "node:path";
import { quote } from "../../config/shell.ts";
import type { Locate } from "../diagnostics/paths.ts";
import type { Site } from "../run.ts";
import { addCoverage, FORMATS, type LineCoverage, parseReport } from "./formats.ts";

const MAX_MEGABYTES = 64;
const EMPTY = "names no file of the project";
const REMOVE_TIMEOUT_MS = 60_000;

/** Both are relative to the repository. */
interface Report {
  /** Where the tool that writes it runs. */
  readonly folder: string;
  readonly path: string;
}

interface Fault {
  readonly path: string;
  /** Completes "The report ...". */
  readonly fault: string;
}

/** The project's report, or that of each measured package that the commit still has. */
export function reportsOf({ settings: { coverage, directory }, layout }: Site): Report[] {
  if (!coverage) return [];
  const folders = coverage.packages
    ?.map((name) => posix.join(directory, name))
    .filter((folder) => layout.has(`${folder}/package.json`));
  return (folders ?? [directory]).map((folder) => ({ folder, path: posix.join(folder, coverage.report) }));
}

/** Removes reports that were committed or left over, so that only the gates now to run can supply one. */
export async function clearReports(site: Site): Promise<void> {
  for (const { path } of reportsOf(site)) {
    if (!(await findFile(site, path))) continue;
    const file = quote(join(site.checkout.root, path));
    await site.checkout.run(`rm -f -- ${file}`, { timeoutMs: REMOVE_TIMEOUT_MS });
    if (await findFile(site, path))
      throw new Error(`The old coverage report, ${path}, could not be removed.`);
  }
}

/** Whether a change can be measured by the reports. One that names only built files is of no use. */
export async function hasUsableReports(site: Site): Promise<boolean> {
  for (const report of reportsOf(site)) {
    const read = await readReport(site, report);
    // It may be empty as long as no test loads any code.
    const usable =
      "fault" in read ? read.fault === EMPTY : [...read.keys()].some((file) => site.layout.has(file));
    if (!usable) return false;
  }
  return true;
}

/** What the reports say together, or what is wrong with them. */
export async function readReports(site: Site): Promise<LineCoverage | Fault> {
  const merged: LineCoverage = new Map();
  let empty: Fault | undefined;
  for (const report of reportsOf(site)) {
    const read = await readReport(site, report);
    if (!("fault" in read)) addCoverage(merged, read);
    else if (read.fault === EMPTY) empty = read;
    else return read;
  }
  return merged.size === 0 && empty ? empty : merged;
}

async function readReport(site: Site, { folder, path }: Report): Promise<LineCoverage | Fault> {
  const found = await findFile(site, path);
  if (!found) return { path, fault: "was not written" };
  if (found.size > MAX_MEGABYTES * 2 ** 20) return { path, fault: `is larger than ${MAX_MEGABYTES} MB` };
  const locate = await locatorFor(site, folder);
  try {
    const coverage = await parseReport(await readFile(found.path, "utf8"), locate);
    return coverage.size > 0 ? coverage : { path, fault: EMPTY };
  } catch {
    return { path, fault: `is not valid ${FORMATS}` };
  }
}

/** Go names a file by its import path, which starts with the module's name. */
async function locatorFor({ workspace, commit, layout }: Site, folder: string): Promise<Locate> {
  const locate = layout.locator(folder);
  const manifest = posix.join(folder, "go.mod");
  if (!layout.has(manifest)) return locate;
  const [, name] =
    /^module\s+"?([^\s"]+)/m.exec((await workspace.repository.readFile(commit, manifest)) ?? "") ?? [];
  const prefix = `${name}/`;
  return (...paths) =>
    locate(...paths.map((path) => (path?.startsWith(prefix) ? path.slice(prefix.length) : path)));
}

/** This process is outside the sandbox, so it follows no link out of the checkout. */
async function findFile(
  { checkout }: Site,
  name: string,
): Promise<{ path: string; size: number } | undefined> {
  const path = await realpath(join(checkout.root, name)).catch(() => undefined);
  if (!path?.startsWith((await realpath(checkout.root)) + sep)) return undefined;
  const stats = await stat(path);
  return stats.isFile() ? { path, size: stats.size } : undefined;
}
