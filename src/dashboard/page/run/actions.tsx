import { Fragment } from "preact";
import type { Action } from "../../../client/actions.ts";
import { runPath } from "../address.tsx";
import { Act, LimitFields } from "../parts/act.tsx";

interface Props {
  readonly runId: string;
  readonly actions: readonly Action[];
  readonly visitId: number;
}

export function RunActions({ runId, actions, visitId }: Props) {
  const button = (action: Action) => {
    const target = { path: `${runPath(runId)}/${action}` };
    switch (action) {
      case "approve":
        return <Act {...target} label="Approve" tone="primary" body={{ visitId }} />;
      case "reject":
        return (
          <Act
            {...target}
            label={actions.includes("approve") ? "Reject" : "Send back"}
            question="Send the work back"
            body={{ visitId }}
          >
            <label>
              What should change?
              <textarea name="notes" rows={4} required />
            </label>
          </Act>
        );
      case "retry":
        return (
          <Act {...target} label="Retry" question="Retry this run">
            <p class="muted">
              It goes on from where it stopped, with today's config. Raise a limit if it needs more.
            </p>
            <LimitFields hint="As before" />
          </Act>
        );
      case "resume":
        return <Act {...target} label="Resume" tone="primary" />;
      case "work":
        return <Act {...target} label="Start a worker" tone="primary" />;
      case "pause":
        return <Act {...target} label="Pause" />;
      case "cancel":
        return (
          <Act {...target} label="Cancel run" tone="danger" question="Cancel this run?">
            <p class="muted">Its agents and gates stop now. Its branch stays, and it can be retried.</p>
          </Act>
        );
    }
  };
  return (
    <>
      {actions.map((action) => (
        <Fragment key={action}>{button(action)}</Fragment>
      ))}
    </>
  );
}
