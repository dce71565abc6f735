import type { StepContext } from "../core/context.ts";
import type { Fact } from "../core/facts.ts";
import { SnapshotTooLargeError } from "../workspace/snapshot.ts";
import type { Checkout } from "../workspace/types.ts";
import type { Conversation } from "./conversation.ts";
import { Snapshot } from "./facts.ts";

/** The agent's files. A checkout is leased only when one is needed, so an attempt that just waits costs nothing. */
export class WorkingCopy {
  readonly #context: StepContext;
  readonly #conversation: Conversation;
  #checkout: Checkout | undefined;

  constructor(context: StepContext, conversation: Conversation) {
    this.#context = context;
    this.#conversation = conversation;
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

  /** Until it is, this attempt has only what the last snapshot holds. */
  get isLeased(): boolean {
    return this.#checkout !== undefined;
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
    if (tree === undefined || tree === (await this.tree())) return [];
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
      const message = this.#conversation.workspace.redact(error.message);
      return { facts: [], excess: `Your files could not be saved. ${message} You cannot finish until then.` };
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
