import { firstLine } from "../../../client/first-line.ts";
import type { BlockedRun, Inbox } from "../../../client/inbox.ts";
import { Link, runPath } from "../address.tsx";
import { ago } from "../format.ts";
import { Badge, Card, Empty, Heading, Pending, Sentence } from "../parts/basics.tsx";
import { Handoff, Review } from "../parts/requests.tsx";
import { RunActions } from "../run/actions.tsx";
import { RestOfReason } from "../run/reason.tsx";
import { useLive } from "../server.ts";

export function InboxPage() {
  const live = useLive<Inbox>("/inbox");
  if (!live.data) return <Pending live={live} />;
  const { approvals, blocked, handoffs, reviews } = live.data;
  const sections = [
    { title: "Approvals", items: approvals.map((run) => <Blocked key={run.runId} {...run} />) },
    { title: "Blocked runs", items: blocked.map((run) => <Blocked key={run.runId} {...run} />) },
    { title: "Reviews", items: reviews.map((review) => <Review key={review.id} {...review} />) },
    { title: "Handoffs", items: handoffs.map((handoff) => <Handoff key={handoff.id} {...handoff} />) },
  ].filter(({ items }) => items.length > 0);
  return (
    <>
      <Heading title="Inbox" />
      {sections.map(({ title, items }) => (
        <Card key={title} title={title} aside={items.length}>
          {items}
        </Card>
      ))}
      {sections.length === 0 && (
        <div class="card">
          <Empty title="Nothing waits for you">
            Approvals, blocked runs, handoffs and reviews show here.
          </Empty>
        </div>
      )}
    </>
  );
}

function Blocked({ runId, title = runId, reason, updatedAt, actions, visitId }: BlockedRun) {
  return (
    <article class="request" aria-label={title}>
      <header>
        <Link to={runPath(runId)} class="title">
          {title}
        </Link>
        <Badge status="blocked" label={reason?.code} />
        <small>{ago(updatedAt)}</small>
        <div class="aside">
          <RunActions runId={runId} actions={actions} visitId={visitId} reason={reason} />
        </div>
      </header>
      <p class="muted">
        <Sentence text={firstLine(reason?.message ?? "")} />
      </p>
      {reason && <RestOfReason {...reason} />}
    </article>
  );
}
