import type { Capacity, QueueState } from "../../../client/queues.ts";
import { Link, runPath } from "../address.tsx";
import { ago, clock, count, duration } from "../format.ts";
import { Act } from "../parts/act.tsx";
import { Badge, Card, Empty, Heading, Pending, Table } from "../parts/basics.tsx";
import { useLive } from "../server.ts";

const SWITCHES_SHOWN = 10;

export function QueuesPage() {
  const live = useLive<Capacity>("/queues");
  if (!live.data) return <Pending live={live} />;
  const { queues, workers, pauses, queueSwitches } = live.data;
  const jobs = (
    <Act label="Inspect jobs" path="/jobs-pass" onDone={({ path = "" }) => location.assign(path)} />
  );
  return (
    <>
      <Heading title="Queues and workers" aside={jobs} />
      <Card title="Queues">
        <Table
          columns={[
            "Queue",
            "State",
            "#Waiting",
            "#Active",
            "#Delayed",
            "#Failed attempts",
            "#Oldest wait",
            "#Workers",
            "",
          ]}
        >
          {queues.map((queue) => (
            <QueueRow key={queue.name} {...queue} />
          ))}
        </Table>
      </Card>
      <Card title="Workers">
        {workers.length === 0 ? (
          <Empty title="No worker is running">
            A run brings its own. For one that stays, type <code>greenbranch worker</code>.
          </Empty>
        ) : (
          <Table columns={["Worker", "Host", "Steps at once", "Serves", "#Started"]}>
            {workers.map(({ id, host, pid, concurrency, onlyRun, startedAt }) => (
              <tr key={id}>
                <td class="mono">{id}</td>
                <td>
                  {host} <span class="muted">pid {pid}</span>
                </td>
                <td>
                  {Object.entries(concurrency)
                    .map(([queue, steps]) => `${steps} ${queue}`)
                    .join(", ")}
                </td>
                <td>{onlyRun ? <Link to={runPath(onlyRun)}>{onlyRun}</Link> : "Every run"}</td>
                <td class="number muted">{ago(startedAt)}</td>
              </tr>
            ))}
          </Table>
        )}
      </Card>
      <Card title="Provider pauses">
        {pauses.length === 0 ? (
          <Empty title="No provider is paused">A rate limit or a spent quota shows here until it ends.</Empty>
        ) : (
          <Table columns={["Why", "#Until", "#Left"]}>
            {pauses.map(({ why, until }) => (
              <tr>
                <td class="wide">{why}</td>
                <td class="number">{clock(until)}</td>
                <td class="number">{duration(until - Date.now())}</td>
              </tr>
            ))}
          </Table>
        )}
      </Card>
      {queueSwitches.length > 0 && (
        <Card title="Queue history">
          <Table columns={["Change", "By", "#When"]}>
            {queueSwitches.slice(0, SWITCHES_SHOWN).map(({ queue, paused, by, at }) => (
              <tr>
                <td>
                  {paused ? "Paused" : "Resumed"} the {queue} queue
                </td>
                <td>{by}</td>
                <td class="number muted">{ago(at)}</td>
              </tr>
            ))}
          </Table>
        </Card>
      )}
    </>
  );
}

function QueueRow(queue: QueueState) {
  const { name, waiting, active, delayed, failed, waitingSince, workers, paused } = queue;
  return (
    <tr>
      <td class="title">{name}</td>
      <td>
        <Badge {...stateOf(queue)} />
      </td>
      {[waiting, active, delayed, failed].map((jobs) => (
        <td class={jobs > 0 ? "number" : "number muted"}>{count(jobs)}</td>
      ))}
      <td class="number">{waitingSince === null ? "–" : duration(Date.now() - waitingSince)}</td>
      <td class="number">{workers}</td>
      <td class="number">
        <Act label={paused ? "Resume" : "Pause"} path={`/queues/${name}/${paused ? "resume" : "pause"}`} />
      </td>
    </tr>
  );
}

function stateOf({ paused, workers, waiting, active }: QueueState) {
  if (paused) return { status: "paused" };
  if (workers === 0 && waiting + active > 0) return { status: "blocked", label: "no worker" };
  return active > 0 ? { status: "running", label: "working" } : { status: "queued", label: "idle" };
}
