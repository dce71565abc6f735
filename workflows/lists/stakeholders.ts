import type { Workflow } from "../../src/index.ts";

export const stakeholders: readonly Workflow[] = [];
