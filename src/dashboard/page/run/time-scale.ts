interface Span {
  readonly startedAt: number;
  readonly endedAt: number;
}

/** The longest that an idle stretch is drawn, as a share of the time at work. */
const IDLE_SHARE = 0.15;

/** Maps a time to 0..1. Idle stretches are shortened, or a night's wait would squeeze all the work out of sight. */
export function timeScale(whole: Span, work: readonly Span[]): (time: number) => number {
  const idle: Span[] = [];
  let busyUntil = whole.startedAt;
  const end = { startedAt: whole.endedAt, endedAt: whole.endedAt };
  for (const { startedAt, endedAt } of [...work.toSorted((a, b) => a.startedAt - b.startedAt), end]) {
    if (startedAt > busyUntil) idle.push({ startedAt: busyUntil, endedAt: startedAt });
    busyUntil = Math.max(busyUntil, endedAt);
  }
  const length = ({ startedAt, endedAt }: Span) => endedAt - startedAt;
  const longest =
    IDLE_SHARE *
    Math.max(
      1,
      idle.reduce((busy, span) => busy - length(span), length(whole)),
    );

  const drawn = (time: number) =>
    idle.reduce((sum, span) => {
      const passed = Math.min(Math.max(time - span.startedAt, 0), length(span));
      return sum - passed * Math.max(0, 1 - longest / length(span));
    }, time - whole.startedAt);
  const total = drawn(whole.endedAt) || 1;
  return (time) => drawn(time) / total;
}
