import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { basename, relative, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import type { Contents } from "../../core/contents.ts";
import { messageOf, SetupError } from "../../core/errors.ts";
import { ifPresent, isWithin } from "../../workspace/paths.ts";
import type { Workspace } from "../../workspace/types.ts";
import { type Artifact, isPlainName, MAX_STORED_BYTES, storeArtifact, versionOf } from "./artifact.ts";

const MAX_FILES = 200;

/** A file to send: its path, or that with a name and a version of the sender's choosing. */
export type ArtifactSource =
  | string
  | { readonly path: string; readonly name?: string; readonly version?: string }
  | { readonly name: string; readonly version?: string };

export interface Sender {
  readonly contents: Contents;
  readonly workspace: Workspace;
  /** What relative paths start from. */
  readonly cwd: string;
}

/** Stores files by their content. One that is missing or holds a secret refuses them all. */
export async function sendFiles(sender: Sender, sources: readonly ArtifactSource[]): Promise<Artifact[]> {
  if (sources.length > MAX_FILES) {
    throw new SetupError(`${sources.length} artifacts are over the limit of ${MAX_FILES}. Send an archive.`);
  }
  const artifacts = new Map<string, Artifact>();
  for (const source of sources) {
    const artifact = await sendFile(sender, typeof source === "string" ? { path: source } : source);
    if ((artifacts.get(artifact.name) ?? artifact).sha256 !== artifact.sha256) {
      throw new SetupError(`Two different artifacts are named ${artifact.name}. Rename one.`);
    }
    artifacts.set(artifact.name, artifact);
  }
  return [...artifacts.values()];
}

async function sendFile(sender: Sender, source: Exclude<ArtifactSource, string>): Promise<Artifact> {
  const { contents, workspace, cwd } = sender;
  const { root } = workspace.repository;
  const [given, chosenName] = "path" in source ? [source.path, source.name] : [source.name];
  const path = resolve(cwd, given);
  const unreadable = (error: unknown): never => {
    throw new SetupError(`The artifact ${given} cannot be read: ${messageOf(error)}`);
  };
  const stats = await ifPresent(stat(path)).catch(unreadable);
  if (!stats) throw new SetupError(`The artifact ${given} does not exist. Check its path.`);
  if (!stats.isFile()) throw new SetupError(`The artifact ${given} is not a file. Name each file to send.`);
  const name = chosenName ?? (isWithin(root, path) ? relative(root, path) : basename(path));
  if (!isPlainName(name)) {
    throw new SetupError(`"${name}" cannot name an artifact. Use a relative path without ".." or ".git".`);
  }

  if (stats.size > MAX_STORED_BYTES) {
    const sha256 = await hashOfFile(path).catch(unreadable);
    return {
      name,
      version: source.version ?? versionOf(sha256),
      sha256,
      size: stats.size,
      stored: false,
      path,
    };
  }
  const bytes = await readFile(path).catch(unreadable);
  // Redacting it would hand the receiver something other than what was sent.
  const text = `${name}\n${bytes.toString()}`;
  if (workspace.redact(text) !== text) {
    throw new SetupError(
      `The artifact ${given} holds a key or a value from a .env file. Take that out first.`,
    );
  }
  const artifact = await storeArtifact(contents, name, bytes);
  return { ...artifact, version: source.version ?? artifact.version };
}

export async function hashOfFile(path: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(path), hash);
  return hash.digest("hex");
}
