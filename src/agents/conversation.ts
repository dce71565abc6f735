import type { z } from "zod";
import type { AgentSettings } from "../config/settings.ts";
import type { Halt } from "../core/results.ts";
import type { Checkout, Workspace } from "../workspace/types.ts";
import type { Prompt } from "./facts.ts";
import type { Patience } from "./patience.ts";

export interface Conversation<Output = unknown> {
  readonly role: string;
  readonly agent: AgentSettings;
  readonly env: NodeJS.ProcessEnv;
  readonly workspace: Workspace;
  /** The commit whose manifests an install may trust. */
  readonly base: string;
  /** The commit to work on. */
  readonly start: string;
  readonly edits: boolean;
  /** An object schema: the parameters of `finish`. */
  readonly output: z.ZodType<Output>;
  /** Called once per visit, after `prepare`. */
  readonly prompt: () => Promise<Prompt>;
  /** Called once per visit. The agent starts from the files as it leaves them. */
  readonly prepare?: (checkout: Checkout) => Promise<Halt | void>;
  readonly patience?: Partial<Patience>;
}

export interface Finished<Output> {
  readonly kind: "finished";
  readonly output: Output;
  readonly tree: string;
}
