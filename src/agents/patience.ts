const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** How long an agent bears with its provider, in milliseconds. */
export interface Patience {
  /** The longest silence in a call. Reasoning models are rightly silent for minutes. */
  readonly stallMs: number;
  readonly callMs: number;
  /** Before the first quick retry of a passing fault. */
  readonly retryMs: number;
  /** Pauses with no stated end grow from the first to the longest. */
  readonly firstPauseMs: number;
  readonly longestPauseMs: number;
  /** A rate limit that lasts longer than this hands over to a fallback. */
  readonly fallbackMs: number;
  /** After this much waiting in a row, a model is given up. */
  readonly giveUpMs: number;
  /** How often an external agent's files are saved while it works. */
  readonly saveMs: number;
}

const PATIENCE: Patience = {
  stallMs: 5 * MINUTE,
  callMs: 30 * MINUTE,
  retryMs: SECOND / 2,
  firstPauseMs: 5 * SECOND,
  longestPauseMs: 10 * MINUTE,
  fallbackMs: 2 * MINUTE,
  giveUpMs: 120 * MINUTE,
  saveMs: 10 * SECOND,
};

export function patienceOf({ patience }: { readonly patience?: Partial<Patience> }): Patience {
  return { ...PATIENCE, ...patience };
}
