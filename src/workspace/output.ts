import { stripVTControlCharacters } from "node:util";
import type { Redactor } from "./redactor.ts";

const HALF_BYTES = 512 * 1024;
/** Room for a colour code or a character that the cut has split. */
const CUT_SLACK = 64;

/** Holds the head and tail of a command's output, however much it prints. */
export class BoundedOutput {
  readonly #head = Buffer.allocUnsafe(HALF_BYTES);
  /** A ring, whose oldest byte is the next to be overwritten. */
  readonly #tail = Buffer.allocUnsafe(HALF_BYTES);
  #total = 0;

  write(chunk: Buffer): void {
    for (let read = 0; read < chunk.length;) {
      const target = this.#total < HALF_BYTES ? this.#head : this.#tail;
      const copied = chunk.copy(target, this.#total % HALF_BYTES, read);
      read += copied;
      this.#total += copied;
    }
  }

  finish(redactor: Redactor): { output: string; truncated: boolean } {
    const clean = (...parts: Buffer[]) =>
      redactor.redact(stripVTControlCharacters(Buffer.concat(parts).toString()));
    const omitted = this.#total - 2 * HALF_BYTES;
    if (omitted <= 0) {
      const rest = this.#tail.subarray(0, Math.max(0, this.#total - HALF_BYTES));
      return { output: clean(this.#head.subarray(0, this.#total), rest), truncated: false };
    }
    // Part of a secret no longer matches it, so the text on both sides of the cut goes too.
    const margin = redactor.longest + CUT_SLACK;
    const oldest = this.#total % HALF_BYTES;
    const head = clean(this.#head).slice(0, -margin);
    const tail = clean(this.#tail.subarray(oldest), this.#tail.subarray(0, oldest)).slice(margin);
    return {
      output: `${head}\n[... about ${omitted + 2 * margin} bytes left out ...]\n${tail}`,
      truncated: true,
    };
  }
}
