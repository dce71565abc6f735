import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/fixtures/**"],
    // Deadlines only catch hangs: the tests run real servers, installs and gates on small machines.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
