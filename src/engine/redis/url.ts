import { isIP } from "node:net";
import { SetupError } from "../../core/errors.ts";
import type { RedisAddress } from "./link.ts";

/** No message quotes the URL: in a malformed one, any part could be the password. */
export function parseRedisUrl(text: string): { address: RedisAddress; label: string } {
  const url = URL.parse(text.trim());
  if (!url || !/^rediss?:$/.test(url.protocol) || !url.hostname) throw malformed();
  if (!/^(\/\d*)?$/.test(url.pathname) || url.search || url.hash) throw malformed();

  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url.port || 6379);
  const db = Number(url.pathname.slice(1));
  const address: RedisAddress = {
    host,
    port,
    db,
    username: decode(url.username),
    password: decode(url.password),
  };
  // Node sends no server name unless told to, and hosted servers route by it.
  if (url.protocol === "rediss:") address.tls = isIP(host) ? {} : { servername: host };
  return { address, label: `Redis at ${url.hostname}:${port}${db ? `/${db}` : ""}` };
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw malformed();
  }
}

function malformed(): SetupError {
  return new SetupError(
    "GREENBRANCH_REDIS_URL is not a valid Redis URL. Write it as redis://[user:password@]host[:port][/db], " +
      "with no query, or rediss:// for TLS. In a password, write / ? # % as %2F %3F %23 %25.",
  );
}
