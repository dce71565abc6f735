import { loginFilesOf } from "../config/external.ts";
import { SECRET_NAME } from "../config/keys.ts";
import type { ExternalAgent, WorkspaceSettings } from "../config/settings.ts";
import { Git } from "./git.ts";
import { tokensIn } from "./logins.ts";
import { readRegistrySettings, type RegistrySettings } from "./registry-settings.ts";
import { findSecrets, isWorthHiding, KEY_VARIABLES, keysIn, passwordIn, type Secrets } from "./secrets.ts";
import { homeOf } from "./toolchains.ts";

/** What a config says about where credentials are. */
export interface Clues extends Pick<WorkspaceSettings, "sandbox" | "env"> {
  /** Variables that hold keys, beyond the providers' usual ones. */
  readonly secretEnv: readonly string[];
  readonly externalAgents: readonly ExternalAgent[];
}

export interface Credentials {
  /** The environment without its keys. */
  readonly keyless: NodeJS.ProcessEnv;
  /** The variables that the config passes on to commands. */
  readonly asked: readonly string[];
  readonly registry: RegistrySettings;
  readonly secrets: Secrets;
}

/** Every credential within a run's reach: in the environment, registry settings, agents' logins and `.env` files. */
export async function findCredentials(
  root: string,
  env: NodeJS.ProcessEnv,
  clues: Clues,
  origins: readonly string[] = [],
): Promise<Credentials> {
  const withheld = [...KEY_VARIABLES, ...clues.secretEnv];
  const keyless = Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name)));
  const registry = await readRegistrySettings(keyless);
  const asked = [...(clues.env ?? []), ...(clues.sandbox ? clues.sandbox.env : [])];
  const logins = clues.externalAgents.flatMap((agent) => loginFilesOf(agent).copied);
  const tokens = [
    ...registry.credentials,
    ...asked.flatMap((name) => passwordIn(env[name] ?? "")),
    ...(await tokensIn(homeOf(env), logins)),
  ];
  const passedOn = asked.filter((name) => SECRET_NAME.test(name));
  const keys = [...keysIn(env, [...clues.secretEnv, ...passedOn]), ...tokens.filter(isWorthHiding)];
  const secrets = await findSecrets(
    new Git(root, keyless),
    root,
    keys,
    origins.length > 0 ? origins : ["HEAD"],
  );
  return { keyless, asked, registry, secrets };
}
