import type { Workflow } from "../../src/index.ts";

export const authoring: readonly Workflow[] = [];
