import { firstLine } from "../../../client/first-line.ts";
import { dollars } from "../../../client/money.ts";
import type { RunRow } from "../../../client/overview.ts";
import { Link, runPath } from "../address.tsx";
import { ago } from "../format.ts";
import { Badge, Sentence, Table } from "./basics.tsx";

export function RunTable({ runs }: { runs: readonly RunRow[] }) {
  return (
    <Table columns={["Status", "Run", "Workflow", "Step", "#Known cost", "#Changed"]}>
      {runs.map(({ runId, status, title, workflow, step, spentUsd, updatedAt, standstill, reason }) => (
        <tr key={runId}>
          <td>
            <Badge status={status} />
          </td>
          <td class="wide">
            <Link to={runPath(runId)} class="title">
              {title ?? runId}
            </Link>
            <small class="line">
              <Sentence text={standstill?.sentence ?? firstLine(reason?.message ?? runId)} />
            </small>
          </td>
          <td class="muted">{workflow}</td>
          <td class="muted">{status === "passed" ? "" : step}</td>
          <td class="number">{dollars(spentUsd)}</td>
          <td class="number muted" title={new Date(updatedAt).toLocaleString()}>
            {ago(updatedAt)}
          </td>
        </tr>
      ))}
    </Table>
  );
}
