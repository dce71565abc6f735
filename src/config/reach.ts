import type { Config } from "./schema.ts";
import type { GateSettings } from "./settings.ts";

/** What commands may reach. */
export function resolveReach({ sandbox, env }: Config): Pick<GateSettings, "sandbox" | "env"> {
  const asked = sandbox === true ? {} : sandbox;
  return { sandbox: asked !== false && { network: false, read: [], env: [], ...asked }, ...(env && { env }) };
}
