/** Keeps the start and, by default mostly, the end of a text that is too long. Redact first: a cut secret no longer matches. */
export function abridge(text: string, limit: number, headShare = 0.25): string {
  if (text.length <= limit) return text;
  const head = Math.floor(limit * headShare);
  const tail = text.slice(text.length - (limit - head));
  return wellFormed(`${text.slice(0, head)}\n[... ${text.length - limit} characters left out ...]\n${tail}`);
}

export function oneLine(text: string, limit: number): string {
  return clip(text.replaceAll(/[\s\p{Cc}]+/gu, " ").trim(), limit);
}

export function clip(text: string, limit: number): string {
  return text.length <= limit ? text : wellFormed(`${text.slice(0, limit)}…`);
}

/** A cut can halve a surrogate pair, and providers refuse a request that holds one half. */
function wellFormed(text: string): string {
  return Buffer.from(text).toString();
}
