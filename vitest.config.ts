import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { scratchFolder } from "./test/support/scratch.ts";

const isLong = ({ moduleId }: TestSpecification) =>
  /\/(demo|challenges|pilot|browser|crash)\.test\.ts$/.test(moduleId);

/** A new clone knows no durations, and a long file that starts last leaves the other cores idle. */
class LongFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    return (await super.sort(files)).toSorted((a, b) => Number(isLong(b)) - Number(isLong(a)));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/fixtures/**"],
    env: { TMPDIR: process.env.TMPDIR ?? scratchFolder() },
    setupFiles: ["test/support/leftovers.ts"],
    // No test replaces a module, so a worker loads the source once for all its files.
    isolate: false,
    server: { deps: { external: [/\/dist\//] } },
    // The tests mostly wait for processes of their own, so one worker a core would leave the cores idle.
    maxWorkers: Math.max(4, availableParallelism()),
    // No core is free for a collector's threads, and a worker soon needs again what V8 would discard.
    execArgv: ["--single-threaded-gc", "--no-flush-bytecode", "--min-semi-space-size=32"],
    sequence: { sequencer: LongFirst },
    // Deadlines only catch hangs: the tests run real servers, installs and gates on small machines.
    testTimeout: 600_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000 } },
  },
});
