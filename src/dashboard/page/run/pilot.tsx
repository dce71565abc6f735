import { firstLine } from "../../../client/first-line.ts";
import { describeCost, dollars } from "../../../client/money.ts";
import type { PilotSummary, PilotTask } from "../../../client/pilot-summary.ts";
import { Link, runPath } from "../address.tsx";
import { duration, percent } from "../format.ts";
import { Badge, Card, Empty, Figure, Sentence, Table } from "../parts/basics.tsx";
import { Meter } from "../parts/charts.tsx";
import { GraphView } from "../parts/graph.tsx";
import { GateList } from "./gates.tsx";

export function Pilot(pilot: PilotSummary) {
  return (
    <>
      <Figures {...pilot} />
      <Dependencies {...pilot} />
      <Card title="Tasks">
        <Table columns={["Status", "Task", "#Iterations", "#Cost", "#Duration"]}>
          {pilot.tasks.map((task) => (
            <TaskRow key={task.taskId} {...task} />
          ))}
        </Table>
      </Card>
      <Rehearsal {...pilot} />
    </>
  );
}

function Figures({
  successRate,
  threshold,
  passed,
  failed,
  total,
  usage,
  budget,
  durationMs,
  concurrency,
}: PilotSummary) {
  const judged = passed + failed;
  return (
    <dl class="card figures">
      <Figure title="Passed">
        {passed} <small>of {total}</small>
      </Figure>
      <Figure title="Duration">{duration(durationMs)}</Figure>
      <Figure title="Cost">
        {describeCost(usage)} {budget.maxCostUsd !== null && <small>of {dollars(budget.maxCostUsd)}</small>}
      </Figure>
      <Figure title="Tasks at once">{concurrency}</Figure>
      <div class="rate">
        <dt>Success rate</dt>
        <dd>
          {judged > 0 ? percent(successRate) : "–"}{" "}
          <small>
            of {judged} finished. The pilot stops below {percent(threshold.minSuccessRate)}, once{" "}
            {threshold.minJudged} have finished.
          </small>
          <Meter
            share={successRate}
            mark={threshold.minSuccessRate}
            tone={successRate < threshold.minSuccessRate ? "failed" : "passed"}
          />
        </dd>
      </div>
    </dl>
  );
}

function Dependencies({ tasks, plan }: PilotSummary) {
  const statuses = new Map(tasks.map(({ taskId, status }) => [taskId, status]));
  const nodes = tasks.map(({ taskId, title, status, runId }) => ({
    id: taskId,
    title: `${taskId} · ${status}`,
    caption: title,
    width: 200,
    tone: runId ? status : "unvisited",
    to: runId ? runPath(runId) : undefined,
  }));
  const edges = tasks.flatMap(({ taskId: to, dependsOn }) =>
    dependsOn
      .filter((from) => statuses.has(from))
      .map((from) => ({ from, to, taken: statuses.get(from) === "passed" })),
  );
  return (
    <Card title="Dependencies" aside={plan}>
      <GraphView name="Tasks" nodes={nodes} edges={edges} />
    </Card>
  );
}

function TaskRow(task: PilotTask) {
  const { taskId, title, status, runId, reason, waitingFor, steps, branch } = task;
  const name = `${taskId}: ${title}`;
  const standing = status === "passed" ? branch : (reason?.message ?? waitingFor ?? steps.join(" + "));
  return (
    <tr>
      <td>
        <Badge status={status} />
      </td>
      <td class="wide">
        {runId ? (
          <Link to={runPath(runId)} class="title">
            {name}
          </Link>
        ) : (
          name
        )}
        <small class="line">
          <Sentence text={firstLine(standing ?? "")} />
        </small>
      </td>
      <td class="number">{runId && task.iterations}</td>
      <td class="number">{runId && dollars(task.costUsd)}</td>
      <td class="number muted">{runId && duration(task.durationMs)}</td>
    </tr>
  );
}

function Rehearsal({ rehearsal, mergeOrder }: PilotSummary) {
  if (!rehearsal) {
    return (
      <Card title="Merge rehearsal">
        <Empty title="Not rehearsed">
          At the end, the green branches are merged in a scratch copy and gated together.
        </Empty>
      </Card>
    );
  }
  const { green, conflicts, gates } = rehearsal;
  return (
    <Card
      title="Merge rehearsal"
      aside={
        <Badge status={green ? "passed" : "failed"} label={green ? "green together" : "not green together"} />
      }
    >
      <ol class="merges" aria-label="Merge order">
        {mergeOrder.map((branch) => (
          <li>
            <code>{branch}</code>
          </li>
        ))}
      </ol>
      {conflicts.map(({ branch, files }) => (
        <p class="banner blocked">
          <code>{branch}</code> conflicts in {files.join(", ")}, and was left out.
        </p>
      ))}
      <GateList gates={gates} />
    </Card>
  );
}
