import type { HandoffView } from "../../../client/collaboration/handoff-view.ts";
import type { ReviewView } from "../../../client/collaboration/review-view.ts";
import { Link, runPath } from "../address.tsx";
import { Act } from "./act.tsx";
import { Badge } from "./basics.tsx";

export function Review(review: ReviewView) {
  const { id, subject, from, minApprovals, criteria, version, votes, awaiting, models, artifacts } = review;
  const people = awaiting.filter((reviewer) => !models.includes(reviewer));
  const vote = (label: string, approval: boolean) => (
    <Act
      label={label}
      tone={approval ? "primary" : undefined}
      path={`/reviews/${id}/votes`}
      body={{ approval, version }}
      question={`${label} “${subject}”`}
    >
      <label>
        As
        <select name="reviewer">
          {people.map((name) => (
            <option value={name}>{name}</option>
          ))}
        </select>
      </label>
      <label>
        Feedback
        <textarea name="feedback" rows={3} required={!approval} />
      </label>
    </Act>
  );
  return (
    <article class="request" aria-label={subject}>
      <header>
        <Link to={runPath(id)} class="title">
          {subject}
        </Link>
        <Badge
          status="blocked"
          label={`${votes.filter(({ approval }) => approval).length} of ${minApprovals} approvals`}
        />
        <div class="aside">
          {vote("Approve", true)}
          {vote("Reject", false)}
        </div>
      </header>
      <p class="muted">
        From {from}. Waiting for {awaiting.join(", ")}.
      </p>
      <Points
        points={[
          ...criteria,
          ...votes.map(
            (cast) => `${cast.reviewer} ${cast.approval ? "approved" : "rejected"}. ${cast.feedback}`,
          ),
        ]}
      />
      <Files artifacts={artifacts} />
    </article>
  );
}

export function Handoff(handoff: HandoffView) {
  const { id, from, to, status, notes, requirements, criteria, reasons, priority, overdue, artifacts } =
    handoff;
  const title = `${from} → ${to}`;
  const target = (verb: string) => ({ path: `/handoffs/${id}/${verb}`, body: { agent: to } });
  const notesField = (
    <label>
      Notes
      <textarea name="notes" rows={3} />
    </label>
  );
  return (
    <article class="request" aria-label={title}>
      <header>
        <Link to={runPath(id)} class="title">
          {title}
        </Link>
        <Badge
          status={overdue ? "failed" : "blocked"}
          label={overdue ? "overdue" : status.replace("_", " ")}
        />
        <small>{priority} priority</small>
        <div class="aside">
          {status === "pending" ? (
            <Act {...target("accept")} label="Accept" tone="primary" />
          ) : (
            <Act {...target("complete")} label="Complete" tone="primary" question={`Complete as ${to}`}>
              {notesField}
            </Act>
          )}
          <Act {...target("reject")} label="Reject" question={`Reject as ${to}`}>
            {notesField}
          </Act>
        </div>
      </header>
      <p class="muted">{notes}</p>
      <Points points={[...requirements, ...criteria, ...reasons]} />
      <Files artifacts={artifacts} />
    </article>
  );
}

function Points({ points }: { points: readonly string[] }) {
  return points.length === 0 ? null : (
    <ul>
      {points.map((point) => (
        <li>{point}</li>
      ))}
    </ul>
  );
}

function Files({ artifacts }: { artifacts: readonly { readonly name: string }[] }) {
  return artifacts.length === 0 ? null : <small>Files: {artifacts.map(({ name }) => name).join(", ")}</small>;
}
