import { Fragment } from "preact";
import type { Action } from "../../../client/actions.ts";
import { runPath } from "../address.tsx";
import { Act, LimitFields } from "../parts/act.tsx";

interface Props {
  readonly runId: string;
  readonly actions: readonly Action[];
  readonly visitId: number;
  readonly reason?: { readonly code: string } | null;
}

export function RunActions({ runId, actions, visitId, reason }: Props) {
  const atLimit = reason?.code === "budget" || reason?.code === "max-iterations";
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
          <Act
            {...target}
            label={atLimit ? "Raise limit" : "Retry"}
            question={atLimit ? "Raise a limit and go on" : "Retry this run"}
          >
            <p class="muted">
              It goes on from where it stopped, with today's config. A limit counts what is already used.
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
