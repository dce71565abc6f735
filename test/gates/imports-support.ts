import { beforeAll } from "vitest";
import { openRepository } from "../../src/workspace/repository.ts";
import type { Repository } from "../../src/workspace/types.ts";
import { createRepo } from "../support/repo.ts";

/** File contents by path, where an object stands for its JSON and null deletes. */
export type Edits = Record<string, string | object | null>;

function asText(edits: Edits) {
  return Object.fromEntries(
    Object.entries(edits).map(([path, content]) => [
      path,
      content && typeof content === "object" ? JSON.stringify(content, null, 2) : content,
    ]),
  );
}

/** One real repository for a suite. Each call commits a change, after any set-up, on top of its files. */
export function changesTo(files: Edits) {
  let repository: Repository;
  let start: string;
  beforeAll(async () => {
    const repo = createRepo(asText(files));
    repository = await openRepository(repo.root, repo.env);
    start = repo.git("rev-parse", "HEAD");
  });
  const commitOn = async (parent: string, edits: Edits) => {
    const tree = await repository.editTree(`${parent}^{tree}`, asText(edits));
    return repository.commit({ tree, parents: [parent], message: "Change", at: 1e12 });
  };
  return async (edits: Edits, setUp?: Edits) => {
    const base = setUp ? await commitOn(start, setUp) : start;
    const commit = await commitOn(base, edits);
    return { repository, base, commit, changes: await repository.changes(base, commit) };
  };
}
