import type { RunView, StepContext } from "../core/context.ts";
import type { Halt, Wait } from "../core/results.ts";
import { type Step, step } from "../core/step.ts";
import { type AgentResponse, type Message, openRequest, replyTo, Sent } from "./messages.ts";

type Reply<Data> = AgentResponse<Data> | Wait | Halt;

export interface ExchangeOptions<Input, Needs, Payload, Data> extends Partial<
  Pick<Step, "queue" | "attempts">
> {
  readonly from: string;
  readonly to: string;
  /** Made once for each visit, so every attempt handles the same request. */
  readonly payload: (run: RunView<Input, Needs>) => Payload;
  readonly handle: (
    request: Message<Payload>,
    context: StepContext<Input, Needs>,
  ) => Reply<Data> | Promise<Reply<Data>>;
}

/** A request to an agent written as code. Both messages go on record, and the response's status is the outcome. */
export function exchange<Payload, Data, Input = unknown, Needs = unknown>({
  from: sender,
  to: recipient,
  payload,
  handle,
  ...placement
}: ExchangeOptions<Input, Needs, Payload, Data>): Step<
  Input,
  Needs,
  AgentResponse["status"],
  AgentResponse<Data>
> {
  return step({
    kind: "exchange",
    ...placement,
    async run(context: StepContext<Input, Needs>) {
      const request = await openRequest(context, () => ({ sender, recipient, payload: payload(context) }));
      const answer = await handle(request, context);
      if ("kind" in answer) return answer;
      return { outcome: answer.status, output: answer, facts: [Sent(replyTo(request, answer))] };
    },
  });
}
