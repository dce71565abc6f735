import { randomBytes } from "node:crypto";
import { shortHash } from "../core/hash.ts";

/** The next run of a subject has one possible id, so that two racing starts make one run. */
export function nextRunId(subject: string, previousRunId: string | undefined): string {
  return `${readable(subject)}-${shortHash([subject, previousRunId], 6)}`;
}

export function randomRunId(name: string): string {
  return `${readable(name)}-${randomBytes(6).toString("hex")}`;
}

/** Ids go into job ids, git refs and command lines, so they hold only letters, digits and hyphens. */
function readable(name: string): string {
  const words = name.toLowerCase().match(/[a-z0-9]+/g) ?? ["run"];
  return words.join("-").slice(0, 40);
}
