import type { ParentLink } from "../events.ts";
import { asChild, type RunState } from "../state.ts";
import { cancel, pause, resume } from "./control.ts";
import type { Decision } from "./decision.ts";

export function addChild(name: string, runId: string): Decision {
  return ({ children }) => (children.has(name) ? [] : [{ type: "child.started", name, runId }]);
}

export function adopt(parent: ParentLink): Decision {
  return (state) => (state.parent?.runId === parent.runId ? [] : [{ type: "run.adopted", parent }]);
}

/** Tells a parent how its child stands. */
export function report(child: RunState, name: string): Decision {
  return ({ children }) => {
    const known = children.get(name);
    const now = asChild(child);
    const isNews =
      known && child.seq > known.version && (now.status !== "running" || known.status !== "running");
    return isNews ? [{ type: "child.changed", name, version: child.seq, ...now }] : [];
  };
}

/** Gives a child its parent's pause or cancellation. A child that a person paused stays paused. */
export function follow(parent: RunState): Decision {
  return (child, now) => {
    if (child.parent?.runId !== parent.id) return [];
    if (parent.ending?.status === "cancelled") return child.ending ? [] : cancel(parent.id)(child, now);
    if (parent.paused) return pause(parent.id, parent.paused.atOnce)(child, now);
    return child.paused?.by === parent.id ? resume(parent.id)(child, now) : [];
  };
}

export function markRelayed(upTo: number): Decision {
  return ({ unrelayed }) => (unrelayed === undefined ? [] : [{ type: "run.relayed", upTo }]);
}
