import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { MAX_STORED_BYTES } from "../../src/steps/artifacts/artifact.ts";
import { runCli } from "../support/cli.ts";
import { createRepo, tempDir, writeFiles } from "../support/repo.ts";
import { collaborating } from "./support.ts";

const pair = { from: "tester", to: "devops" };

it("gives another clone the bytes that were sent, and keeps them out of the journal", async () => {
  const { handoffs, project, save, env } = await collaborating({ config: { project: "shop" } });
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  save({ "out/package ü.zip": bytes, "design.md": "The first design.\r\n" });
  const { id, artifacts } = await handoffs.create({
    ...pair,
    artifacts: ["out/package ü.zip", { name: "design.md", version: "2.0" }],
  });
  expect(artifacts).toMatchObject([
    { name: "out/package ü.zip", size: 256 },
    { name: "design.md", version: "2.0" },
  ]);
  save({ out: null, "design.md": "Changed since." });

  const other = createRepo({ "greenbranch.yaml": "project: shop" });
  const { json } = await runCli(["handoff", "files", id, "--out", "inbox", "--json"], {
    cwd: other.root,
    env,
  });
  expect(json.files.map((path) => readFileSync(path))).toEqual([bytes, Buffer.from("The first design.\r\n")]);
  expect(JSON.stringify(await project.engine.events(id))).not.toContain("The first design");
});

it("keeps only the path and hash of a file past the limit", async () => {
  const { handoffs, project, save, root } = await collaborating();
  save({ "big.bin": Buffer.alloc(MAX_STORED_BYTES + 1), "full.bin": Buffer.alloc(MAX_STORED_BYTES) });
  const { id, artifacts } = await handoffs.create({ ...pair, artifacts: ["big.bin", "full.bin"] });
  expect(artifacts).toMatchObject([{ stored: false, path: join(root, "big.bin") }, { stored: true }]);
  expect(await project.engine.contents.get(artifacts[0].sha256)).toBeUndefined();
  expect(readFileSync((await handoffs.save(id, tempDir()))[0])).toHaveLength(MAX_STORED_BYTES + 1);

  const checked = { ...pair, artifacts: ["big.bin"], checks: { commands: ["true"] }, checkFirst: true };
  await expect(handoffs.create(checked)).rejects.toThrow("Commit it instead");
  save({ "big.bin": "Another file by now." });
  await expect(handoffs.save(id, tempDir())).rejects.toThrow("not on this machine as they were sent");
});

it("writes nothing outside the folder, and replaces nothing in it", async () => {
  const { handoffs } = await collaborating();
  for (const name of ["../up.md", "/tmp/root.md", ".git/config"]) {
    await expect(handoffs.create({ ...pair, artifacts: [{ path: "PLAN.md", name }] })).rejects.toThrow(
      "cannot name",
    );
  }
  await expect(handoffs.create({ ...pair, artifacts: ["src"] })).rejects.toThrow("is not a file");
  const { id } = await handoffs.create({ ...pair, artifacts: ["src/add.js"] });

  const [linked, elsewhere, occupied, empty] = [tempDir(), tempDir(), tempDir(), tempDir()];
  symlinkSync(elsewhere, join(linked, "src"));
  writeFiles(occupied, { "src/add.js": "Mine." });
  for (const folder of [linked, occupied])
    await expect(handoffs.save(id, folder)).rejects.toThrow("in the way");
  expect([readdirSync(elsewhere), readFileSync(join(occupied, "src/add.js"), "utf8")]).toEqual([[], "Mine."]);
  expect(await handoffs.save(id, empty)).toEqual(await handoffs.save(id, empty));
});

it("refuses a file that holds a secret, and redacts one in text", async () => {
  const { handoffs, reviews, project, save, env } = await collaborating();
  save({ ".env": "DB_PASSWORD=correct-horse-battery\n", "log.txt": `key=${env.GOOGLE_API_KEY}` });
  for (const file of [".env", "log.txt"]) {
    await expect(handoffs.create({ ...pair, artifacts: [file] })).rejects.toThrow("holds a key");
  }
  const said = "Use correct-horse-battery";
  const handoff = await handoffs.create({ ...pair, notes: said, context: { deep: [said] } });
  await handoffs.reject(handoff.id, "devops", { notes: said });
  const review = await reviews.request({ from: "a", reviewers: ["b"], subject: said });
  await reviews.submit(review.id, "b", { approval: false, feedback: said });
  const journals = JSON.stringify(
    await Promise.all([handoff, review].map(({ id }) => project.engine.events(id))),
  );
  expect(journals).toContain("Use [redacted]");
  expect(journals).not.toContain("correct-horse");
});

it("frees content once the last run that names it is removed", async () => {
  const { handoffs, project } = await collaborating();
  const { engine } = project;
  const gone = await handoffs.create({ ...pair, artifacts: ["PLAN.md", "lint.sh"] });
  await handoffs.create({ ...pair, artifacts: ["PLAN.md"] });
  await engine.remove(await engine.cancel(gone.id, "ada"));
  expect([await engine.contents.sweep(), await engine.contents.sweep(Date.now())]).toEqual([0, 1]);
  const left = await Promise.all(gone.artifacts.map(({ sha256 }) => engine.contents.get(sha256)));
  expect(left).toEqual([expect.any(Buffer), undefined]);
});
