import type { RunStatus } from "../../client/run-list.ts";

/** Statuses as an operator asks for them. The first of each gives the colour. */
export const statusGroups = [
  { label: "In progress", statuses: ["running", "queued", "waiting"] },
  { label: "Blocked", statuses: ["blocked"] },
  { label: "Paused", statuses: ["paused"] },
  { label: "Passed", statuses: ["passed"] },
  { label: "Failed", statuses: ["failed"] },
  { label: "Cancelled", statuses: ["cancelled"] },
] as const satisfies { label: string; statuses: RunStatus[] }[];
