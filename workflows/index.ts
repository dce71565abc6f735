import type { Workflow } from "../src/index.ts";
import { feature } from "./feature.ts";
import { pilot } from "./lists/pilot.ts";
import { handoffs } from "./lists/handoffs.ts";
import { authoring } from "./lists/authoring.ts";
import { stakeholders } from "./lists/stakeholders.ts";

export const builtInWorkflows: readonly Workflow[] = [
  feature,
  ...pilot,
  ...handoffs,
  ...authoring,
  ...stakeholders,
];
