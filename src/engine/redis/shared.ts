import { SetupError, messageOf } from "../../core/errors.ts";
import { untilFit } from "./fitness.ts";
import { type RedisLink, openLink } from "./link.ts";
import { parseRedisUrl } from "./url.ts";

const SILENCE_LIMIT_MS = 4000;

const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/WRONGPASS|NOAUTH/, "Check the user and password in GREENBRANCH_REDIS_URL."],
  [/DB index/, "Check the database number in GREENBRANCH_REDIS_URL."],
  [
    /certificate/i,
    "If a private authority signed its certificate, name that authority's file in NODE_EXTRA_CA_CERTS.",
  ],
];
const GENERAL_ADVICE =
  "Check that it is running and that GREENBRANCH_REDIS_URL is right (rediss:// for TLS, redis:// without), " +
  "or unset that variable to use the private server.";

export async function connectShared(url: string): Promise<RedisLink> {
  const { address, label } = parseRedisUrl(url);
  const link = openLink(label, address);
  const refusal = new AbortController();
  link.client.once("error", (error) => refusal.abort(error));
  try {
    await untilFit(link, SILENCE_LIMIT_MS, refusal.signal);
    return link;
  } catch (error) {
    await link.close();
    if (error instanceof SetupError) throw error;
    const cause = causeOf(error);
    const advice = ADVICE.find(([pattern]) => pattern.test(cause))?.[1] ?? GENERAL_ADVICE;
    throw new SetupError(`Cannot connect to ${label}: ${cause}. ${advice}`);
  }
}

function causeOf(error: unknown): string {
  // A name with several addresses fails with one error for each, and no message of its own.
  const message = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.?\s*$/, "");
  // Redis quotes the arguments of a command that it does not know, AUTH included.
  return message.replace(/,? with args beginning with.*/s, "");
}
