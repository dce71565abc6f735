import { build } from "vite";
import { ROOT } from "./shell.js";

export const PAGE_SOURCE = "src/dashboard/page";
export const PAGE = "dist/page";

const QUIET = { configFile: false, logLevel: "warn" };

export function bundlePage() {
  return build({
    ...QUIET,
    root: PAGE_SOURCE,
    build: {
      outDir: `${ROOT}/${PAGE}`,
      emptyOutDir: true,
      // Nothing is inlined, since the page's content security policy allows only files.
      assetsInlineLimit: 0,
      license: { fileName: "LICENSES.md" },
    },
  });
}

/**
 * Replaces the compiled `launch`, through which the executable and the workers start. Loading a thousand
 * small modules took a third of a command's CPU time. The library stays unbundled, on its dependencies.
 */
export function bundleExecutable() {
  return build({
    ...QUIET,
    // A user's workflow must get the copy that is running.
    resolve: { alias: { greenbranch: `${ROOT}/lib/index.ts` } },
    // These read files that lie beside their code.
    ssr: { noExternal: true, external: ["jiti", "@bull-board/api", "@bull-board/hono"] },
    build: {
      ssr: "bin/launch.ts",
      target: "node26",
      outDir: "dist/bin",
      emptyOutDir: false,
      license: { fileName: "LICENSES.md" },
      rolldownOptions: { output: { chunkFileNames: "chunks/[name]-[hash].js" } },
    },
  });
}
