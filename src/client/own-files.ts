import { join } from "node:path";

// Built code lies one folder deeper than its source.
const toPackageRoot = import.meta.filename.endsWith(".ts") ? "../.." : "../../..";

export const examplesFolder = join(import.meta.dirname, toPackageRoot, "examples");
