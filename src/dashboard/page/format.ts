import prettyMs from "pretty-ms";

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function duration(ms: number): string {
  return prettyMs(Math.max(1, Math.round(ms)), { unitCount: 2, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });
}

export function ago(time: number): string {
  const ms = Date.now() - time;
  return ms < 5000 ? "just now" : `${prettyMs(ms, { compact: true })} ago`;
}

export function clock(time: number): string {
  return new Date(time).toLocaleTimeString("en-GB");
}
