import type { RunResult } from "../../../client/result.ts";
import { count, dollars } from "../format.ts";
import { Card, Empty, Table } from "../parts/basics.tsx";
import { Meter } from "../parts/charts.tsx";

export function Cost({ usage, usageByRole }: RunResult) {
  if (usage.modelCalls === 0) return <Empty title="Nothing spent">This run has not called a model.</Empty>;
  return (
    <Card title="Cost by role">
      <Table
        columns={["Role", "Share", "#Calls", "#Input tokens", "#Of which cached", "#Output tokens", "#Cost"]}
      >
        {Object.entries(usageByRole).map(
          ([role, { modelCalls, inputTokens, cachedTokens, outputTokens, costUsd }]) => (
            <tr>
              <td class="title">{role}</td>
              <td class="wide">
                {costUsd && usage.costUsd ? <Meter share={costUsd / usage.costUsd} tone="paused" /> : null}
              </td>
              {[modelCalls, inputTokens, cachedTokens, outputTokens].map((value) => (
                <td class="number">{count(value)}</td>
              ))}
              <td class="number">{dollars(costUsd)}</td>
            </tr>
          ),
        )}
      </Table>
    </Card>
  );
}
