const REDACTED = "[redacted]";

/** Replaces secrets, as they are and as JSON, a URL or base64 would spell them. */
export class Redactor {
  /** The length of the longest text that is replaced. */
  readonly longest: number;
  readonly #secrets: readonly string[];
  readonly #spellings: readonly string[];

  constructor(secrets: readonly string[]) {
    this.#secrets = secrets;
    this.#spellings = [...new Set(secrets.flatMap(spellingsOf))];
    this.longest = this.#spellings.reduce((most, { length }) => Math.max(most, length), 0);
  }

  with(more: readonly string[]): Redactor {
    return new Redactor([...this.#secrets, ...more]);
  }

  redact(text: string): string {
    return replaceAll(text, this.#spellings);
  }

  /** Undefined if the bytes hold no secret. Every other byte stays as it is, text or not. */
  redactBytes(bytes: Buffer): Buffer | undefined {
    const found = this.#spellings.filter((spelling) => bytes.includes(spelling));
    if (found.length === 0) return undefined;
    const asBytes = found.map((spelling) => Buffer.from(spelling).toString("latin1"));
    return Buffer.from(replaceAll(bytes.toString("latin1"), asBytes), "latin1");
  }
}

function spellingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // The last few base64 digits depend on what follows the secret.
  const base64 = bytes.subarray(0, bytes.length - (bytes.length % 3)).toString("base64");
  return [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(bytes.toString()), base64].filter(
    Boolean,
  );
}

/** Finds every match first: replacing one secret at a time would leave part of another that overlaps it. */
function replaceAll(text: string, secrets: readonly string[]): string {
  const matches: { start: number; end: number }[] = [];
  for (const secret of secrets) {
    for (let start = text.indexOf(secret); start !== -1; start = text.indexOf(secret, start + 1)) {
      matches.push({ start, end: start + secret.length });
    }
  }
  let result = "";
  let done = 0;
  for (const { start, end } of matches.sort((a, b) => a.start - b.start)) {
    if (start >= done) result += text.slice(done, start) + REDACTED;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}
