import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { parse } from "shell-quote";
import { expect, it } from "vitest";
import { scenario } from "../support/cli.ts";
import { writeFiles } from "../support/repo.ts";
import { collaborating } from "./support.ts";

const checkout = fileURLToPath(new URL("../..", import.meta.url));
const guide = readFileSync(join(checkout, "docs/collaboration.md"), "utf8");
const blocks = (language) =>
  [...guide.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm"))].map(([, text]) => text);
const files = { "requirements.md": "Sign in.\n", "design.md": "A form.\n" };

it("runs the guide's commands", async () => {
  // The open project keeps one Redis up for all of the commands.
  const { cli } = await collaborating({
    files: { ...files, "portal.yaml": blocks("yaml")[0] },
    config: { workflows: ["portal.yaml"] },
  });
  const endings = [];
  for (const block of blocks("sh")) {
    const statuses = [];
    let id;
    for (const line of block.trim().split("\n")) {
      const [, ...args] = parse(line).map((word) => (word === "ID" ? id : word));
      const { code, json, stderr } = await cli(...args, "--json");
      expect(code, `${line}\n${stderr}`).toBe(json?.status === "blocked" ? 3 : 0);
      id ??= json.id;
      if (json.status) statuses.push(json.status);
    }
    endings.push(statuses.at(-1));
  }
  expect(endings).toEqual(["completed", "completed", "approved", "blocked"]);
});

it("runs the guide's program", async () => {
  const { root, env } = await scenario({ files });
  mkdirSync(join(root, "node_modules"));
  symlinkSync(checkout, join(root, "node_modules/greenbranch"));
  writeFiles(root, { "example.js": blocks("ts")[0] });
  const { stdout } = await promisify(execFile)(process.execPath, ["example.js"], { cwd: root, env });
  expect(stdout).toBe("completed completed approved\n");
});
