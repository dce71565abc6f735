import type { SetupError } from "../../core/errors.ts";
import type { RedisLink } from "./link.ts";
import { connectPrivate } from "./private.ts";
import { connectShared } from "./shared.ts";

export type { RedisLink };

export interface RedisRequest {
  /** The private server keeps its data under this folder. */
  readonly home: string;
  /** A shared server to use in place of the private one. */
  readonly url?: string | undefined;
  readonly env: NodeJS.ProcessEnv;
  /**
   * Hears, at most once a minute, why the private server cannot carry on, such as a full disk.
   * Commands wait meanwhile, and complete when the fault is mended.
   */
  readonly onFault?: (fault: SetupError) => void;
}

/** Resolves once the server is ready for commands and known to keep what it is given. */
export function connectRedis({ home, url, env, onFault = () => {} }: RedisRequest): Promise<RedisLink> {
  return url ? connectShared(url) : connectPrivate(home, env, onFault);
}
