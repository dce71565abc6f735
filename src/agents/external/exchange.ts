import type { ExternalAgent } from "../../config/settings.ts";
import type { StepContext } from "../../core/context.ts";
import type { RunningAgent } from "../../workspace/types.ts";
import type { Conversation } from "../conversation.ts";
import type { Meter } from "./meter.ts";
import type { Recorder } from "./recorder.ts";

/** One run of a program: a prompt goes in, and it works until it has replied. */
export interface Exchange {
  readonly context: StepContext;
  readonly conversation: Conversation;
  readonly agent: ExternalAgent;
  readonly program: RunningAgent;
  readonly recorder: Recorder;
  readonly meter: Meter;
  /** An agent that remembers the conversation is not given its standing instructions again. */
  readonly prompt: (remembers: boolean) => string;
}
