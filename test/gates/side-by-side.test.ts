import { availableParallelism } from "node:os";
import { describe, expect, test } from "vitest";
import { baselineOf } from "../../src/gates/baseline.ts";
import { NODE_TEST, project, SHOP, testFile } from "./support.ts";

const slow = (command) => `sleep 0.8; ${command}`;

describe.runIf(process.platform === "linux" && availableParallelism() > 1)("gates side by side", () => {
  test("give the verdict that they would give in turn", async () => {
    const gates = { lint: slow("sh lint.sh"), test: slow(`test ! -e spoilt && ${NODE_TEST}`) };
    const files = { ...SHOP, ".gitignore": "spoilt\n", "lint.sh": "[ ! -e src/spoil ] || touch spoilt\n" };
    const { context, verdictFor, commands } = await project(files, { gates });
    expect(await baselineOf(context)).toMatchObject({ status: "green", readers: 1 });

    const broken = await verdictFor({ "src/math.js": "export const add = (a, b) => a - b;\n" });
    expect(broken.gates).toMatchObject([{ passed: true }, { passed: false, class: "tactical" }]);
    expect(commands).toEqual([gates.test, gates.lint]);

    // The change makes the reader write a file that fails the next gate.
    expect(await verdictFor({ "src/spoil": "" })).toMatchObject({ passed: false });
    expect(commands.slice(2, 4)).toEqual([gates.lint, gates.test]);

    await verdictFor({ "test/late.test.js": testFile('test("late", () => assert.fail("timed out"));') });
    expect(commands).toEqual([gates.test, gates.lint, gates.lint, gates.test]);
  });

  test.for(["touch ignored", "touch gone && rm gone", "touch ~/note"])(
    "wait for one that does `%s` on the base",
    async (command) => {
      const gates = { build: slow(command), test: slow("true") };
      const { context } = await project({ ".gitignore": "ignored\n" }, { gates });
      const baseline = await baselineOf(context);
      expect([baseline.status, baseline.readers]).toEqual(["green", undefined]);
    },
  );
});
