import { randomUUID } from "node:crypto";
import { link, mkdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { SetupError } from "../core/errors.ts";
import { shortHash } from "../core/hash.ts";
import { hasCode, ifPresent } from "./paths.ts";
import type { Repository } from "./types.ts";

/** The repository's name in Redis: letters, digits, `_`, `.` and `-`. */
export async function projectId(
  repository: Repository,
  { project, remote }: { project?: string | undefined; remote?: string | null | undefined },
): Promise<string> {
  if (project) return /^[\w.-]{1,64}$/.test(project) ? project : named(project, project);
  if (!remote) return localId(repository.commonDirectory);
  const url = (await repository.remoteUrl(remote)) ?? (/[/:]/.test(remote) ? remote : undefined);
  if (url === undefined) {
    throw new SetupError(
      `This repository has no remote "${remote}". Add it with \`git remote add\`, or change \`remote\` in greenbranch.yaml.`,
    );
  }
  const address = normalise(url, repository.root);
  return named(address.slice(address.lastIndexOf("/") + 1), address);
}

function named(label: string, identity: string): string {
  return `${label.replace(/\W+/g, "_").slice(0, 32)}-${shortHash(identity)}`;
}

/** One spelling for a repository's https, ssh and scp-style addresses. */
function normalise(url: string, root: string): string {
  const [, host, path = ""] =
    /^[a-z+]+:\/\/(?:[^/]*@)?([^/]+?)(?::\d+)?\/(.*)$/i.exec(url) ??
    /^(?:[^/@]*@)?([^/:]+):(?!\/\/)\/?(.*)$/.exec(url) ??
    [];
  const address = host ? `${host}/${path}`.toLowerCase() : resolve(root, url.replace(/^file:\/\//, ""));
  return address.replace(/\/*(\.git)?\/*$/, "");
}

/** The file is named after its folder's inode, which a move keeps and a copy does not. */
async function localId(commonDirectory: string): Promise<string> {
  const folder = join(commonDirectory, "greenbranch");
  await mkdir(folder, { recursive: true });
  const file = join(folder, `project-v1-${(await stat(folder, { bigint: true })).ino}`);
  const existing = await ifPresent(readFile(file, "utf8"));
  if (existing !== undefined) return existing.trim();

  const id = shortHash(randomUUID());
  const draft = `${file}.${id}`;
  await writeFile(draft, `${id}\n`, { flush: true });
  try {
    // A link appears whole, and fails if another process was first.
    await link(draft, file);
  } catch (error) {
    if (!hasCode(error, "EEXIST")) throw error;
  } finally {
    await rm(draft);
  }
  return (await readFile(file, "utf8")).trim();
}
