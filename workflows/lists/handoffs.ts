import { handoffWorkflow, reviewWorkflow, type Workflow } from "../../src/index.ts";
import { team } from "../team.ts";

export const handoffs: readonly Workflow[] = [handoffWorkflow, reviewWorkflow, team];
