import type { LogLine } from "../../client/log.ts";
import { usageOf } from "../../client/tally.ts";
import { describeCost } from "../text.ts";

const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

export function formatLogLine({ time, step, msg, call }: LogLine): string {
  const detail = call
    ? `: ${call.provider}/${call.model}, ${call.inputTokens} in, ${call.outputTokens} out, ${describeCost(usageOf(call))}, ${call.outcome}`
    : "";
  return `${clock.format(time)}  ${step.padEnd(9)}  ${msg}${detail}`;
}
