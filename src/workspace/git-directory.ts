import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { ifPresent } from "./paths.ts";

const SHA256_LENGTH = 64;

/** Writes the least that git takes for a repository: a detached HEAD, with none of the user's config or hooks. */
export async function writeGitDirectory(folder: string, head: string): Promise<void> {
  const format = head.length === SHA256_LENGTH ? "sha256" : "sha1";
  await Promise.all(
    ["refs", "info", "objects/info"].map((name) => mkdir(join(folder, name), { recursive: true })),
  );
  await writeFile(join(folder, "HEAD"), `${head}\n`);
  await writeFile(
    join(folder, "config"),
    `[core]\nrepositoryformatversion = 1\nprecomposeunicode = true\n[extensions]\nobjectformat = ${format}\n`,
  );
}

/** Lets the repository in `folder` read another's history. */
export async function borrowHistory(folder: string, lender: string): Promise<void> {
  await writeFile(join(folder, "objects", "info", "alternates"), `${join(lender, "objects")}\n`);
  const shallow = await ifPresent(readFile(join(lender, "shallow")));
  if (shallow) await writeFile(join(folder, "shallow"), shallow);
}
