import { defineFact } from "../core/facts.ts";
import { type RunState, viewOf } from "../core/state.ts";

/** How far green work is to go: onto the remote, or into a pull request too. */
export type Destination = "push" | "pr";

/** A signal. It stays in force, so work that passes again goes the same way. */
export const DeliveryAsked = defineFact<Destination>("delivery.asked");

export interface Delivery {
  /** The commit that the remote's branch was given. */
  readonly pushed: string | null;
  readonly pullRequest: string | null;
  /** Why the last try did not get as far as was asked. */
  readonly error: string | null;
}

/** A signal, sent after each try. */
export const Delivered = defineFact<Delivery>("delivery.tried");

export function deliveryOf(run: RunState): Delivery | null {
  return viewOf(run).signals(Delivered).at(-1)?.data ?? null;
}

export function destinationOf(run: RunState): Destination | undefined {
  const asked = viewOf(run).signals(DeliveryAsked);
  return asked.some(({ data }) => data === "pr") ? "pr" : asked[0]?.data;
}
