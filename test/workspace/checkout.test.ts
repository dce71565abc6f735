import { expect, test } from "vitest";
import { createRepo, workspaceFor } from "../support/repo.ts";

test("a command's writes show up in the snapshot", async () => {
  const repo = createRepo({ "a.txt": "one\n" });
  const workspace = await workspaceFor(repo);
  const commit = repo.git("rev-parse", "HEAD");
  const checkout = await workspace.lease({ commit, base: commit, signal: new AbortController().signal });
  expect(await checkout.run("echo two > b.txt; cat a.txt", { timeoutMs: 9000 })).toMatchObject({
    exitCode: 0,
    output: "one\n",
  });
  const tree = await checkout.snapshot();
  expect(await workspace.repository.readFile(tree, "b.txt")).toBe("two\n");
  expect(
    await workspace.repository.changes(commit, await workspace.repository.editTree(tree, { "a.txt": null })),
  ).toHaveLength(2);
  await checkout.release();
});
