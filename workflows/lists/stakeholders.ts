import type { Workflow } from "../../src/index.ts";
import { challengeDraft } from "../challenge-draft.ts";
import { committee } from "../committee.ts";

export const stakeholders: readonly Workflow[] = [committee, challengeDraft];
