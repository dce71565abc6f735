import { defineService } from "./context.ts";

/** Bytes that every machine of a project can fetch by their SHA-256. They stay out of the journal. */
export interface Contents {
  /** Gives the hash, in hex. */
  put(bytes: Buffer): Promise<string>;
  get(sha256: string): Promise<Buffer | undefined>;
}

export const Contents = defineService<Contents>("contents");
