import type { StepContext } from "../core/context.ts";
import type { Fact } from "../core/facts.ts";
import { SnapshotTooLargeError } from "../workspace/snapshot.ts";
import type { Checkout } from "../workspace/types.ts";
import type { Conversation } from "./conversation.ts";
import { Snapshot, ToolsRan, Unsaved } from "./facts.ts";
import { dataOf, since } from "./transcript.ts";

/** The agent's files. A checkout is leased only when one is needed, so an attempt that just waits costs nothing. */
export class WorkingCopy {
  readonly #context: StepContext;
  readonly #conversation: Conversation;
  readonly #earlierTurns: number;
  #checkout: Checkout | undefined;

  constructor(context: StepContext, conversation: Conversation) {
    this.#context = context;
    this.#conversation = conversation;
    this.#earlierTurns = context.recorded(ToolsRan).length;
  }

  async checkout(): Promise<Checkout> {
    const { workspace, base } = this.#conversation;
    this.#checkout ??= await workspace.lease({
      commit: await this.#commit(),
      base,
      signal: this.#context.signal,
    });
    return this.#checkout;
  }

  /** Whether the agent has yet to take a turn in this attempt, which began from the last snapshot. */
  get isFresh(): boolean {
    return this.#context.recorded(ToolsRan).length === this.#earlierTurns;
  }

  /** Whether the agent has made changes that were too large to keep. */
  get isUnsaved(): boolean {
    return dataOf(since(this.#context.facts, Snapshot), Unsaved).length > 0;
  }

  /** The tree as last journalled. */
  async tree(): Promise<string> {
    const commit = await this.#commit();
    return (
      this.#context.recorded(Snapshot).at(-1)?.tree ?? this.#conversation.workspace.repository.treeOf(commit)
    );
  }

  /** Keeps the files if they have changed, and returns the fact to journal with whatever changed them. */
  async save(): Promise<Fact[]> {
    const tree = await this.#checkout?.snapshot();
    if (tree === undefined || (tree === (await this.tree()) && !this.isUnsaved)) return [];
    const { workspace, role } = this.#conversation;
    const parents = [await this.#commit()];
    const commit = await workspace.repository.commit({
      tree,
      parents,
      message: `Work of the ${role}`,
      at: Date.now(),
    });
    await workspace.keep(this.#context.runId, commit);
    return [Snapshot({ commit, tree })];
  }

  /** As `save`, but a change that is too large gives words for the agent, which can mend it. */
  async saveWithinLimits(): Promise<{ facts: Fact[]; excess?: string }> {
    try {
      return { facts: await this.save() };
    } catch (error) {
      if (!(error instanceof SnapshotTooLargeError)) throw error;
      const why = this.#conversation.workspace.redact(error.message);
      return {
        facts: this.isUnsaved ? [] : [Unsaved({ why })],
        excess: `Your files could not be saved. ${why} You cannot finish until then.`,
      };
    }
  }

  async release(): Promise<void> {
    await this.#checkout?.release();
  }

  async #commit(): Promise<string> {
    const commit = this.#context.recorded(Snapshot).at(-1)?.commit ?? this.#conversation.start;
    if (!this.#checkout) await this.#conversation.workspace.obtain(commit);
    return commit;
  }
}
