import { LEASE_MS, type Notice } from "../engine/notices.ts";
import type { RunSummary } from "../engine/summary.ts";
import { within } from "../engine/within.ts";
import type { Project } from "./project.ts";

const VARIABLE = "GREENBRANCH_WEBHOOK_URL";
const PAYLOAD_FORMAT = 1;
const POLL_MS = 1000;
/** Well inside the lease, so that no other process sends a notice that is still on its way. */
const TIMEOUT_MS = LEASE_MS / 2;
const GIVE_UP_AFTER_MS = 24 * 60 * 60 * 1000;

type Sender = Pick<Project, "engine" | "env" | "config" | "note">;

/** Posts the project's notices for as long as its engine is open. No run ever waits for this. */
export async function startWebhook(sender: Sender): Promise<void> {
  const { engine, env, note } = sender;
  const url = env[VARIABLE]?.trim();
  if (!url) return;
  // A fault in announcements must not stand in the way of a command such as `stop`.
  if (!isUsable(url)) {
    return note(`No webhook is sent: ${VARIABLE} must be an http(s) URL without a user name or password.`);
  }
  const { notices } = engine.listing;
  await notices.subscribe();

  let round: Promise<void> | undefined;
  const sendDue = async () => {
    for (let due = await notices.take(); due.length > 0; due = await notices.take()) {
      await Promise.all(due.map((notice) => deliver(sender, url, notice)));
    }
  };
  const send = () =>
    (round ??= sendDue()
      // A Redis that has lost its data has lost the subscription too.
      .catch(() => notices.subscribe())
      .catch(() => note("The webhook's notices could not be read from Redis."))
      .finally(() => (round = undefined)));
  const timer = setInterval(() => void send(), POLL_MS).unref();

  engine.beforeClose(async () => {
    clearInterval(timer);
    const last = Promise.resolve(round).then(() => (notices.posted ? send() : undefined));
    await within(TIMEOUT_MS + POLL_MS, [last]);
  });
}

function isUsable(text: string): boolean {
  const url = URL.parse(text);
  return url !== null && /^https?:$/.test(url.protocol) && !url.username && !url.password;
}

async function deliver({ engine, config, note }: Sender, url: string, { id, body }: Notice): Promise<void> {
  const run: RunSummary = JSON.parse(body);
  const wanted = config.webhook?.on?.some((status) => status === run.status) ?? true;
  const stale = Date.now() - run.updatedAt > GIVE_UP_AFTER_MS;
  const fault = wanted && !stale ? await post(url, id, run) : undefined;
  if (fault) note(`The webhook ${fault}. It will be tried again.`);
  else await engine.listing.notices.acknowledge(id);
}

/** Says what went wrong, in words of our own, since an error's may hold the URL. */
async function post(url: string, id: string, run: RunSummary): Promise<string | undefined> {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", "idempotency-key": id },
    body: JSON.stringify(payloadOf(id, run)),
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => undefined);
  if (!response) return "could not be reached";
  await response.body?.cancel();
  return response.ok ? undefined : `answered with status ${response.status}`;
}

function payloadOf(id: string, { runId, workflow, title, status, reason, spentUsd, updatedAt }: RunSummary) {
  const outcome = status === "blocked" ? "needs a person" : status === "cancelled" ? "was cancelled" : status;
  const why = reason && status !== "cancelled" ? ` (${reason.code})` : "";
  const text = `greenbranch: ${title ?? runId} ${outcome}${why}.`;
  return {
    formatVersion: PAYLOAD_FORMAT,
    id,
    event: `run.${status}`,
    at: new Date(updatedAt).toISOString(),
    // Chat services read <...> as a mention or a link.
    text: text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
    run: { runId, workflow, title: title ?? null, status, reason: reason ?? null, spentUsd },
  };
}
