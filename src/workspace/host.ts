import type { SandboxSettings } from "../config/settings.ts";
import type { Redactor } from "./redactor.ts";
import type { RegistrySettings } from "./registry-settings.ts";
import type { Repository } from "./types.ts";

/** What every checkout of a workspace shares. */
export interface Host {
  readonly repository: Repository;
  /** GREENBRANCH_HOME. */
  readonly home: string;
  /** The user's environment, less the providers' keys and our Redis. */
  readonly env: NodeJS.ProcessEnv;
  /** The variables that the config adds to the allow-list. */
  readonly asked: readonly string[];
  readonly sandbox: SandboxSettings | false;
  readonly registry: RegistrySettings;
  readonly redactor: Redactor;
  /** Holds the home folder of installs, and what they produced. */
  readonly installs: string;
  /** Holds the home folders of external agents. */
  readonly agentHomes: string;
}
