import { Redis, type RedisOptions } from "ioredis";

export interface RedisLink {
  readonly client: Redis;
  /** A further connection, closed with the link. */
  duplicate(): Redis;
  /** For messages: never holds a password. */
  readonly label: string;
  close(): Promise<void>;
}

export type RedisAddress = Pick<
  RedisOptions,
  "host" | "port" | "path" | "db" | "username" | "password" | "tls"
>;

const MAX_RETRY_DELAY_MS = 500;

/** Connections that outlast any outage. `beforeRetry` runs each time one is about to reconnect. */
export function openLink(label: string, address: RedisAddress, beforeRetry?: () => void): RedisLink {
  const connections = new Set<Redis>();
  let closed = false;

  function retryStrategy(tries: number): number | null {
    // BullMQ copies these options into connections of its own, which must stop with the link too.
    if (closed) return null;
    beforeRetry?.();
    return Math.min(tries * 5, MAX_RETRY_DELAY_MS);
  }

  function duplicate(): Redis {
    const connection = new Redis({
      ...address,
      retryStrategy,
      maxRetriesPerRequest: null,
      maxLoadingRetryTime: 50,
      disconnectTimeout: 200,
    });
    // With no listener, ioredis prints every failed attempt.
    connection.on("error", () => {});
    connection.once("end", () => connections.delete(connection));
    connections.add(connection);
    return connection;
  }

  async function close(): Promise<void> {
    closed = true;
    for (const connection of connections) connection.disconnect();
  }

  return { client: duplicate(), duplicate, label, close };
}
