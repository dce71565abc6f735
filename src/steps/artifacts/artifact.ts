import { createHash } from "node:crypto";
import { posix } from "node:path";
import { z } from "zod";
import type { Contents } from "../../core/contents.ts";
import { SetupError } from "../../core/errors.ts";

export const MAX_STORED_MI_B = 5;
export const MAX_STORED_BYTES = MAX_STORED_MI_B * 2 ** 20;

/** A file as it was when it was sent. The journal holds this, and never the content. */
export interface Artifact {
  /** A relative path with forward slashes. */
  readonly name: string;
  /** Default: the start of the hash. */
  readonly version: string;
  readonly sha256: string;
  readonly size: number;
  /** False past the size limit: the content is then only where the sender had it. */
  readonly stored: boolean;
  /** Where that was, if it was a file of the sender's own. */
  readonly path?: string;
}

/** Whether a name stays inside any folder that it is joined to, and outside that folder's `.git`. */
export function isPlainName(name: string): boolean {
  return !/[\\\p{Cc}]/u.test(name) && name.split("/").every((part) => !/^(\.{0,2}|\.git)$/i.test(part));
}

/** A name as a person types it. */
export const artifactName = z
  .string()
  .trim()
  .overwrite((path) => posix.normalize(path.replaceAll("\\", "/")).normalize())
  .refine(isPlainName, 'must be the relative path of a file, without ".." or ".git"');

export async function storeArtifact(contents: Contents, name: string, bytes: Buffer): Promise<Artifact> {
  const stored = bytes.length <= MAX_STORED_BYTES;
  const sha256 = stored ? await contents.put(bytes) : createHash("sha256").update(bytes).digest("hex");
  return { name, version: versionOf(sha256), sha256, size: bytes.length, stored };
}

export function versionOf(hash: string): string {
  return hash.slice(0, 12);
}

export async function contentOf(contents: Contents, { name, sha256 }: Artifact): Promise<Buffer> {
  const bytes = await contents.get(sha256);
  if (bytes) return bytes;
  throw new SetupError(`The content of ${name} is not in Redis. Send the file again.`);
}

/** The last artifact of each name. */
export function latestByName(artifacts: readonly Artifact[]): Artifact[] {
  return [...new Map(artifacts.map((artifact) => [artifact.name, artifact])).values()];
}

export function describeArtifact({ name, version, size, stored }: Artifact): string {
  return `${name} (version ${version}, ${size} bytes${stored ? "" : ", too large to be stored"})`;
}
