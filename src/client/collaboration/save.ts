import { constants } from "node:fs";
import { copyFile, lstat, mkdir, realpath } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { SetupError } from "../../core/errors.ts";
import { type Artifact, contentOf, isPlainName, MAX_STORED_MI_B } from "../../steps/artifacts/artifact.ts";
import { hashOfFile } from "../../steps/artifacts/send.ts";
import { ifPresent } from "../../workspace/paths.ts";
import type { Project } from "../project.ts";

/** Writes artifacts under a folder, and gives their paths. It replaces nothing and follows no link there. */
export async function saveArtifacts(
  project: Project,
  artifacts: readonly Artifact[],
  out: string,
): Promise<string[]> {
  const wanted = resolve(project.cwd, out);
  await mkdir(wanted, { recursive: true }).catch(() => {
    throw new SetupError(`${out} cannot be used as a folder. Name another.`);
  });
  const folder = await realpath(wanted);
  const absent = [];
  for (const artifact of artifacts) if (!(await isThere(folder, artifact))) absent.push(artifact);

  const elsewhere = [];
  for (const artifact of absent) {
    const { name, stored, path: source, sha256 } = artifact;
    const path = join(folder, name);
    await mkdir(dirname(path), { recursive: true });
    if (stored) await writeFileAtomic(path, await contentOf(project.engine.contents, artifact));
    else if (source && (await holds(source, sha256))) await copyFile(source, path, constants.COPYFILE_EXCL);
    else elsewhere.push(`${source ?? name} (SHA-256 ${sha256})`);
  }
  if (elsewhere.length === 0) return artifacts.map(({ name }) => join(folder, name));
  throw new SetupError(
    `Files over ${MAX_STORED_MI_B} MiB are not stored, and these are not on this machine as they were sent: ` +
      `${elsewhere.join(", ")}. Ask the sender for them. Any others were written.`,
  );
}

/** Throws if anything else is in the artifact's way. */
async function isThere(folder: string, { name, sha256 }: Artifact): Promise<boolean> {
  if (!isPlainName(name))
    throw new SetupError(`The artifact ${JSON.stringify(name)} has a name that is not safe to write.`);
  let path = folder;
  for (const part of name.split("/")) {
    path = join(path, part);
    const stats = await ifPresent(lstat(path));
    if (!stats) return false;
    const fits =
      path === join(folder, name) ? stats.isFile() && (await holds(path, sha256)) : stats.isDirectory();
    if (!fits)
      throw new SetupError(`${path} is in the way of the artifact ${name}. Move it, or name another folder.`);
  }
  return true;
}

async function holds(path: string, sha256: string): Promise<boolean> {
  return (await ifPresent(hashOfFile(path))) === sha256;
}
