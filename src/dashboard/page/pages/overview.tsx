import { dollars } from "../../../client/money.ts";
import type { Overview } from "../../../client/overview.ts";
import type { Day, Trends } from "../../../client/run-list.ts";
import type { DepthSample } from "../../depth.ts";
import { Link } from "../address.tsx";
import { clock, count, percent } from "../format.ts";
import { Card, Empty, Heading, Pending } from "../parts/basics.tsx";
import { BarChart } from "../parts/charts.tsx";
import { RunTable } from "../parts/run-table.tsx";
import { useLive } from "../server.ts";
import { statusGroups } from "../statuses.ts";

const DEPTH_BARS = 30;

const dateOf = ({ start }: Day) =>
  new Date(start).toLocaleDateString("en-GB", { day: "numeric", month: "short" });
const sum = (values: readonly number[]) => values.reduce((a, b) => a + b, 0);

export function OverviewPage() {
  const live = useLive<Overview & Trends & { depth: DepthSample[] }>("/overview");
  if (!live.data) return <Pending live={live} />;
  const { counts, runs, days, depth } = live.data;
  return (
    <>
      <Heading title="Overview" />
      <div class="tiles">
        {statusGroups.map(({ label, statuses }) => (
          <Link to={`/runs?status=${statuses.join(",")}`} class={`card tile ${statuses[0]}`}>
            <span>{label}</span>
            <strong>{count(sum(statuses.map((status) => counts[status])))}</strong>
          </Link>
        ))}
      </div>
      <div class="thirds">
        <DailyCharts days={days} />
        <DepthChart depth={depth} />
      </div>
      <Card title="Latest runs" aside={<Link to="/runs">All runs</Link>}>
        {runs.length > 0 ? (
          <RunTable runs={runs} />
        ) : (
          <Empty title="No runs yet">
            Press Run task, or type <code>greenbranch run TASK</code>. The run shows here at once.
          </Empty>
        )}
      </Card>
    </>
  );
}

function DailyCharts({ days }: { days: readonly Day[] }) {
  const passed = sum(days.map((day) => day.passed));
  const judged = passed + sum(days.map((day) => day.unpassed));
  const span = { from: days[0] ? dateOf(days[0]) : "", to: "Today" };
  return (
    <>
      <Card title="Pass rate">
        <BarChart
          {...span}
          headline={judged > 0 ? percent(passed / judged) : "–"}
          caption={`${count(passed)} of ${count(judged)} runs in ${days.length} days`}
          bars={days.map((day) => ({
            label: `${dateOf(day)}: ${day.passed} passed, ${day.unpassed} failed or blocked`,
            parts: [
              { value: day.passed, tone: "passed" },
              { value: day.unpassed, tone: "failed" },
            ],
          }))}
        />
      </Card>
      <Card title="Spend">
        <BarChart
          {...span}
          headline={dollars(sum(days.map((day) => day.spentUsd)))}
          caption={`in ${days.length} days`}
          bars={days.map((day) => ({
            label: `${dateOf(day)}: ${dollars(day.spentUsd)}`,
            parts: [{ value: day.spentUsd, tone: "paused" }],
          }))}
        />
      </Card>
    </>
  );
}

/** Each bar is the fullest moment of its stretch of time. */
function DepthChart({ depth }: { depth: readonly DepthSample[] }) {
  const size = Math.max(1, Math.ceil(depth.length / DEPTH_BARS));
  const bars = Array.from({ length: DEPTH_BARS }, (_, index) => {
    const end = Math.max(0, depth.length - (DEPTH_BARS - 1 - index) * size);
    const [peak] = depth
      .slice(Math.max(0, end - size), end)
      .sort((a, b) => b.waiting + b.active - a.waiting - a.active);
    if (!peak) return { label: "Before the dashboard started", parts: [] };
    return {
      label: `${clock(peak.at)}: ${peak.active} active, ${peak.waiting} waiting`,
      parts: [
        { value: peak.active, tone: "running" },
        { value: peak.waiting, tone: "waiting" },
      ],
    };
  });
  const { waiting = 0, active = 0 } = depth.at(-1) ?? {};
  return (
    <Card title="Queue depth">
      <BarChart
        headline={count(waiting)}
        caption={`waiting, ${count(active)} active`}
        bars={bars}
        from={depth[0] ? `Since ${clock(depth[0].at)}` : ""}
        to="Now"
      />
    </Card>
  );
}
