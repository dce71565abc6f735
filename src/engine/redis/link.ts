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
const SILENCE_LIMIT_MS = 4000;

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

/**
 * Waits for a new connection to become ready, or for `signal` to give a reason not to.
 * A server that is loading its data keeps answering, so it may take as long as it needs.
 */
export async function untilReady(client: Redis, signal: AbortSignal): Promise<void> {
  let silence: NodeJS.Timeout | undefined;
  const heard = () => silence?.refresh();
  const listen = () => client.stream.on("data", heard);
  try {
    await new Promise((resolve, reject) => {
      silence = setTimeout(reject, SILENCE_LIMIT_MS, new Error(`no answer in ${SILENCE_LIMIT_MS / 1000} s`));
      signal.addEventListener("abort", () => reject(signal.reason));
      client.on("connect", listen).once("ready", resolve);
    });
  } finally {
    clearTimeout(silence);
    client.off("connect", listen).stream?.off("data", heard);
  }
}
