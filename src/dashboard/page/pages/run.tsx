import { describeCost, dollars } from "../../../client/money.ts";
import type { RunDetail } from "../../../client/run-detail.ts";
import { Link, param, runPath, withParams } from "../address.tsx";
import { count, duration, percent } from "../format.ts";
import { Badge, Card, Empty, Figure, Heading, Pending, Sentence } from "../parts/basics.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { RunActions } from "../run/actions.tsx";
import { Cost } from "../run/cost.tsx";
import { Diff } from "../run/diff.tsx";
import { Gates } from "../run/gates.tsx";
import { Pilot } from "../run/pilot.tsx";
import { RestOfReason } from "../run/reason.tsx";
import { Timeline } from "../run/timeline.tsx";
import { Transcript } from "../run/transcript.tsx";
import { WorkflowGraph } from "../run/workflow.tsx";
import { useLive } from "../server.ts";

export function RunPage({ path }: { path: string }) {
  const live = useLive<RunDetail>(path);
  const run = live.data;
  if (!run) return <Pending live={live} />;
  const { result, parentId, pilot } = run;
  const title = [result.taskId, result.title].filter(Boolean).join(": ") || result.runId;
  return (
    <>
      <nav class="crumbs" aria-label="Breadcrumb">
        <Link to="/runs">Runs</Link>
        {parentId && <Link to={runPath(parentId)}>{parentId}</Link>}
        <span>{result.runId}</span>
      </nav>
      <Heading title={title} aside={<RunActions {...result} actions={run.actions} />}>
        <Badge status={pilot?.status ?? result.status} />
      </Heading>
      <Standing {...run} />
      {pilot ? <Pilot {...pilot} /> : <Figures {...run} />}
      {pilot ? <Timeline {...run} /> : <Tabs {...run} />}
    </>
  );
}

function Standing({ standstill, result: { status, reason } }: RunDetail) {
  if (!standstill) return null;
  const stuck = standstill.cause === "no-worker" || standstill.cause === "queue-paused";
  return (
    <div class={`banner ${stuck ? "blocked" : status}`} role="status">
      <Sentence text={standstill.sentence} />
      {reason && <RestOfReason {...reason} />}
    </div>
  );
}

function Figures({ result }: RunDetail) {
  const { iterations, maxIterations, budget, coverage, confidence, branch } = result;
  return (
    <dl class="card figures">
      <Figure title="Duration">{duration(result.durationMs)}</Figure>
      <Figure title="Cost">
        {describeCost(result.usage)}{" "}
        {budget.maxCostUsd !== null && <small>of {dollars(budget.maxCostUsd)}</small>}
      </Figure>
      <Figure title="Model calls">{count(result.usage.modelCalls)}</Figure>
      {maxIterations !== null && (
        <Figure title="Iterations">
          {iterations.length} <small>of {maxIterations}</small>
        </Figure>
      )}
      {coverage && <Figure title="Coverage">{coverage.changedLines}%</Figure>}
      {confidence !== null && <Figure title="Confidence">{percent(confidence)}</Figure>}
      {branch && (
        <Figure title="Branch">
          <code>{branch}</code>
        </Figure>
      )}
    </dl>
  );
}

function Tabs(run: RunDetail) {
  const { result, task, adr } = run;
  const path = runPath(result.runId);
  const progress = () => (
    <>
      <WorkflowGraph {...run} />
      <Timeline {...run} />
    </>
  );
  const design = () => (
    <>
      <Card title="Task">
        <Markdown
          text={[task?.description, ...(task?.acceptanceCriteria ?? []).map((line) => `- ${line}`)].join(
            "\n",
          )}
        />
      </Card>
      <Card title="Architecture decision record">
        {adr ? <Markdown text={adr} /> : <Empty title="No design yet">The architect writes it first.</Empty>}
      </Card>
    </>
  );
  const tabs = [
    { name: "Progress", view: progress },
    { name: "Transcript", view: () => <Transcript path={path} /> },
    task && { name: "Design", view: design },
    task && { name: "Gates", view: () => <Gates {...result} /> },
    task && {
      name: "Diff",
      view: () => (
        <Diff key={JSON.stringify([result.commit, result.iterations.at(-1)?.commit])} path={path} />
      ),
    },
    { name: "Cost", view: () => <Cost {...result} /> },
  ].filter((tab) => tab !== null);
  const shown = tabs.find(({ name }) => name.toLowerCase() === param("tab")) ?? tabs[0];
  return (
    <>
      <nav class="tabs" aria-label="Views of the run">
        {tabs.map((tab) => (
          <Link to={withParams({ tab: tab.name.toLowerCase(), offset: "" })} current={tab === shown}>
            {tab.name}
          </Link>
        ))}
      </nav>
      {shown?.view()}
    </>
  );
}
