import type { RunPage } from "../../../client/run-list.ts";
import { go, Link, param, withParams } from "../address.tsx";
import { count } from "../format.ts";
import { Empty, Heading, Pending } from "../parts/basics.tsx";
import { RunTable } from "../parts/run-table.tsx";
import { useLive } from "../server.ts";
import { statusGroups } from "../statuses.ts";

const PAGE_SIZE = 50;

const filtered = (changes: Record<string, string>) => withParams({ ...changes, offset: "" });

export function RunsPage() {
  const live = useLive<RunPage>(`/runs${location.search}`);
  const workflow = param("workflow");
  const workflows = new Set([...(live.data?.workflows ?? []), workflow].filter(Boolean));
  return (
    <>
      <Heading title={workflow === "pilot" ? "Pilots" : "Runs"} />
      <div class="filters">
        <input
          type="search"
          aria-label="Search runs"
          placeholder="Search by title, id or reason"
          value={param("search")}
          onInput={({ currentTarget }) => go(filtered({ search: currentTarget.value }), { replace: true })}
        />
        <select
          aria-label="Workflow"
          value={workflow}
          onChange={({ currentTarget }) => go(filtered({ workflow: currentTarget.value }))}
        >
          <option value="">All workflows</option>
          {[...workflows].map((name) => (
            <option value={name}>{name}</option>
          ))}
        </select>
        <nav class="segments" aria-label="Status">
          {[{ label: "All", statuses: [] }, ...statusGroups].map(({ label, statuses }) => (
            <Link
              to={filtered({ status: statuses.join(",") })}
              current={param("status") === statuses.join(",")}
            >
              {label}
            </Link>
          ))}
        </nav>
      </div>
      <div class="card">{live.data ? <Results {...live.data} /> : <Pending live={live} />}</div>
    </>
  );
}

function Results({ runs, total, workflows }: RunPage) {
  const offset = Number(param("offset"));
  if (workflows.length === 0) {
    return <Empty title="No runs yet">Press Run task for one task, or Run pilot for the whole plan.</Empty>;
  }
  if (runs.length === 0) {
    return (
      <Empty title="No run matches">
        <Link to="/runs">Clear the filters</Link>
      </Empty>
    );
  }
  return (
    <>
      <RunTable runs={runs} />
      <footer class="pager">
        <span>
          {count(offset + 1)}–{count(offset + runs.length)} of {count(total)}
        </span>
        {offset > 0 && <Link to={withParams({ offset: Math.max(0, offset - PAGE_SIZE) || "" })}>Newer</Link>}
        {offset + runs.length < total && <Link to={withParams({ offset: offset + runs.length })}>Older</Link>}
      </footer>
    </>
  );
}
