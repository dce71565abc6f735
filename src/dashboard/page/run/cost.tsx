import { describeCost } from "../../../client/money.ts";
import type { RunResult } from "../../../client/result.ts";
import { count } from "../format.ts";
import { Card, Empty, Table } from "../parts/basics.tsx";
import { Meter } from "../parts/charts.tsx";

export function Cost({ usage, usageByRole }: RunResult) {
  if (usage.modelCalls === 0) return <Empty title="Nothing spent">This run has not called a model.</Empty>;
  return (
    <Card
      title="Cost by role"
      aside={usage.estimatedCostUsd && "A call that broke off counts at its worst case."}
    >
      <Table
        columns={["Role", "Share", "#Calls", "#Input tokens", "#Of which cached", "#Output tokens", "#Cost"]}
      >
        {Object.entries(usageByRole).map(([role, own]) => (
          <tr>
            <td class="title">{role}</td>
            <td class="wide">
              {own.costUsd && usage.costUsd ? (
                <Meter share={own.costUsd / usage.costUsd} tone="paused" />
              ) : null}
            </td>
            {[own.modelCalls, own.inputTokens, own.cachedTokens, own.outputTokens].map((value) => (
              <td class="number">{count(value)}</td>
            ))}
            <td class="number">{describeCost(own)}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}
