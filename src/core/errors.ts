/** A fault in usage, config or set-up that the user can mend. Its message names the cause and the fix. */
export class SetupError extends Error {
  override name = "SetupError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
