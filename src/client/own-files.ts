import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** Found by name, since this code runs from the source, the compiled library and the executable's bundle. */
export const manifestFile = createRequire(import.meta.url).resolve("greenbranch/package.json");

const root = dirname(manifestFile);

export const examplesFolder = join(root, "examples");
export const pageFolder = join(root, "dist/page");
export const backgroundWorker = join(root, "dist/workers/background.js");
