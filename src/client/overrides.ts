import { z } from "zod";
import { SetupError } from "../core/errors.ts";
import type { Overrides } from "../steps/assignment.ts";

const schema = z
  .strictObject({
    maxCostUsd: z.number().positive(),
    maxPilotCostUsd: z.number().positive(),
    maxIterations: z.int().positive(),
    architect: z.string(),
    executor: z.string(),
  })
  .partial();

/**
 * A cap that is misspelt or not a number must not give way to a higher one.
 * Only what was given is kept, so that merging it over earlier overrides erases none.
 */
export function checkedOverrides(given: Overrides = {}): Overrides {
  const { data, error } = schema.safeParse(given);
  if (!data) throw new SetupError(`The overrides cannot be used.\n${z.prettifyError(error)}`);
  return Object.fromEntries(Object.entries(data).filter(([, value]) => value !== undefined));
}
