import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { HonoAdapter } from "@bull-board/hono";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { timingSafeEqual } from "hono/utils/buffer";
import type { Project } from "../client/project.ts";
import { queues } from "../client/queues.ts";
import { newSecret, policies, refuse, requireToken } from "./guard.ts";

const PATH = "/jobs";
const COOKIE = "greenbranch-jobs";

/**
 * Bull Board, read-only: editing a job would bypass the journal. Its page cannot send a header, and a
 * browser shows cookies to every port of a host, so it gets a pass of its own that is good for nothing else.
 */
export async function jobBoard({ engine }: Project, token: string): Promise<Hono> {
  const serverAdapter = new HonoAdapter(serveStatic).setBasePath(PATH);
  const opened = await Promise.all(queues.map((name) => engine.jobs.queue(name)));
  createBullBoard({
    queues: opened.map((queue) => new BullMQAdapter(queue, { readOnlyMode: true })),
    serverAdapter,
    options: {
      uiConfig: {
        boardTitle: "greenbranch jobs",
        hideRedisDetails: true,
        miscLinks: [{ text: "Dashboard", url: "/queues" }],
      },
    },
  });

  const pass = newSecret();
  const withToken = requireToken(token);
  return new Hono()
    .post("/api/jobs-pass", withToken, (c) => {
      setCookie(c, COOKIE, pass, { path: PATH, httpOnly: true, sameSite: "Strict" });
      return c.json({ path: PATH });
    })
    .use(`${PATH}/*`, async (c, next) =>
      (await timingSafeEqual(pass, getCookie(c, COOKIE) ?? "")) ? next() : withToken(c, next),
    )
    .use(`${PATH}/*`, async (c, next) => {
      if (c.req.method !== "GET") return refuse(c, 405, "Jobs are read-only. Act on the run instead.");
      await next();
      // Its page asks another host for a font.
      if (c.res.headers.get("content-type")?.startsWith("text/html")) {
        c.res = new Response((await c.res.text()).replace(/<link href="https:[^>]*>/g, ""), c.res);
      }
      return c.header("content-security-policy", policies.bullBoard);
    })
    .route(PATH, serverAdapter.registerPlugin());
}
