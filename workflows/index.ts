import { handoffWorkflow, reviewWorkflow, type Workflow } from "../src/index.ts";
import { challengeDraft } from "./challenge-draft.ts";
import { committee } from "./committee.ts";
import { feature } from "./feature.ts";
import { pilot } from "./pilot.ts";
import { team } from "./team.ts";

export const builtInWorkflows: readonly Workflow[] = [
  feature,
  committee,
  team,
  pilot,
  handoffWorkflow,
  reviewWorkflow,
  challengeDraft,
];
