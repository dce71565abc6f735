import { reviewWorkflow, type Workflow } from "../../src/index.ts";

export const handoffs: readonly Workflow[] = [reviewWorkflow];
