import { existsSync } from "node:fs";
import { join } from "node:path";
import { foldersUpFrom } from "../config/project.ts";
import { unfoundPackages, type Sign } from "./environment.ts";
import { declaredPackages } from "./imports/declared.ts";
import type { GateRun, Site } from "./run.ts";

/** A package that a tool could not find, that the manifest declares, and that is indeed not on disk. */
export async function uninstalledSign(site: Site, run: GateRun): Promise<Sign | undefined> {
  const unfound = unfoundPackages(run);
  if (unfound.length === 0) return undefined;
  const { workspace, settings, commit, checkout } = site;
  const declared = await declaredPackages(workspace.repository, commit, settings.directory);
  const isInstalled = (name: string) =>
    foldersUpFrom(settings.directory).some((folder) =>
      existsSync(join(checkout.root, folder, "node_modules", name)),
    );
  const name = unfound.find((candidate) => declared.has(candidate) && !isInstalled(candidate));
  if (name === undefined) return undefined;
  return {
    note: `The package "${name}" is declared but not installed. Check \`install\` in greenbranch.yaml.`,
  };
}
