import type { Workflow } from "../../src/index.ts";

export const pilot: readonly Workflow[] = [];
