import type { Workflow } from "../../src/index.ts";
import { pilot as wholePlan } from "../pilot.ts";

export const pilot: readonly Workflow[] = [wholePlan];
