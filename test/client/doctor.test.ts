import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { examineSystem } from "../../src/client/doctor.ts";
import { tempDir } from "../support/repo.ts";

it.each([
  ["2.37.7", false],
  ["2.38.0 (Apple Git-150)", true],
  ["3.0.0", true],
])("judges git %s by its version, outside any repository", async (version, ok) => {
  const cwd = tempDir();
  const bin = tempDir();
  writeFileSync(join(bin, "git"), `#!/bin/sh\necho "git version ${version}"\n`, { mode: 0o755 });
  const [git] = await examineSystem({ cwd, env: { PATH: bin } }, { sandbox: false });
  expect(git).toEqual({ name: "git", ok, detail: expect.stringContaining(version) });
});
