import { createHash } from "node:crypto";

/** A name that stands for a JSON value: the start of its SHA-256, in hex. */
export function shortHash(value: unknown, length = 16): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("hex").slice(0, length);
}
