import prettyMs from "pretty-ms";
import type { StageSummary } from "../../client/stages.ts";
import { counted, table } from "../text.ts";

export function describeStages({ total, completed, failed, list }: StageSummary): string {
  const rows = list.map(({ name, status, outcome, visits, durationMs }) => [
    `  ${name}`,
    status,
    prettyMs(durationMs),
    [outcome !== "ok" && outcome !== status && outcome, visits > 1 && counted(visits, "visit")]
      .filter(Boolean)
      .join(", "),
  ]);
  return `${counted(total, "stage")}: ${completed} completed, ${failed} failed\n${table(rows)}`;
}
