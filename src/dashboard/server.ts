import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { SetupError } from "../client/actions.ts";
import { pageFolder } from "../client/own-files.ts";
import type { Project } from "../client/project.ts";
import { api } from "./api.ts";
import { sampleDepth } from "./depth.ts";
import { newSecret, ownSiteOnly, refuse, requireToken, safeHeaders } from "./guard.ts";
import { jobBoard } from "./job-board.ts";
import { metricsOf } from "./metrics.ts";

export interface DashboardOptions {
  /** 0 takes any free port. Default: 4710, or any free port if that is taken. */
  readonly port?: number;
  /** Default: loopback. */
  readonly host?: string;
  /** Names by which it may be reached, besides `localhost`, `host` and addresses. */
  readonly allowHost?: readonly string[];
}

export interface Dashboard {
  /** With the token. */
  readonly url: string;
  close(): Promise<void>;
}

const DEFAULT_PORT = 4710;
const MAX_BODY_BYTES = 1024 * 1024;
const REDIS_PATIENCE_MS = 2000;

export async function startDashboard(project: Project, options: DashboardOptions = {}): Promise<Dashboard> {
  const { port, allowHost = [] } = options;
  // To Node an empty host, as from an unset variable, means every address.
  const host = options.host || "127.0.0.1";
  const token = tokenOf(project.env);
  const closed = new AbortController();
  const acting = { ...project, user: `${project.user} (dashboard)` };
  const app = await routes(acting, token, [host, ...allowHost], closed.signal);
  // The adapter's stand-in for Request must neither replace the global one nor reach code that copies it.
  const answer = getRequestListener(
    ({ url, method, headers, body }) =>
      app.fetch(new Request(url, { method, headers, body, duplex: "half" })),
    { overrideGlobalObjects: false },
  );
  const server = createServer((request, response) => void answer(request, response));

  const listen = (at: number) => once(server.listen(at, host), "listening");
  await (port === undefined ? listen(DEFAULT_PORT).catch(() => listen(0)) : listen(port)).catch(
    (error: Error) => {
      closed.abort();
      throw new SetupError(
        `The dashboard cannot listen there (${error.message}). Try another --port or --host.`,
      );
    },
  );

  const name = ["0.0.0.0", "::"].includes(host) ? "localhost" : isIPv6(host) ? `[${host}]` : host;
  return {
    url: `http://${name}:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close() {
      closed.abort();
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}

async function routes(project: Project, token: string, names: readonly string[], signal: AbortSignal) {
  const withToken = requireToken(token);
  return new Hono()
    .use(safeHeaders, ownSiteOnly(names))
    .get("/health", redisUp(project), (c) => c.json({ status: "ok" }))
    .get("/metrics", withToken, redisUp(project), async (c) =>
      c.text(await metricsOf(project), 200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" }),
    )
    .route("/", await jobBoard(project, token))
    .use("/api/*", withToken, redisUp(project))
    .use(
      "/api/*",
      bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (c) => refuse(c, 413, "The limit is 1 MB.") }),
    )
    .route("/api", api(project, sampleDepth(project, signal)))
    .get("/assets/*", serveStatic({ root: pageFolder }))
    .on("GET", ["/", "/runs/*", "/inbox", "/queues"], serveStatic({ root: pageFolder, path: "index.html" }))
    .onError((error, c) => refuse(c, error instanceof SetupError ? 400 : 500, error.message));
}

/** A command waits out an outage of Redis, but whoever asks here should hear of it. */
function redisUp({ engine }: Project): MiddlewareHandler {
  return async (c, next) => {
    const silence = sleep(REDIS_PATIENCE_MS, false, { ref: false });
    const answers = await Promise.race([engine.hasWork().then(() => true), silence]);
    return answers ? next() : refuse(c, 503, "Redis does not answer.");
  };
}

function tokenOf(env: NodeJS.ProcessEnv): string {
  const token = env.GREENBRANCH_DASHBOARD_TOKEN?.trim() || newSecret();
  if (/^[\w-]{16,}$/.test(token)) return token;
  throw new SetupError(
    "GREENBRANCH_DASHBOARD_TOKEN needs 16 or more letters, digits, hyphens or underscores. Try: openssl rand -hex 24",
  );
}
