import { randomBytes } from "node:crypto";
import { isIP } from "node:net";
import type { Context, MiddlewareHandler } from "hono";
import { timingSafeEqual } from "hono/utils/buffer";

export function newSecret(): string {
  return randomBytes(24).toString("base64url");
}

export function refuse(c: Context, status: 400 | 401 | 403 | 404 | 405 | 413 | 500 | 503, message: string) {
  return c.json({ error: { message } }, status);
}

/**
 * Keeps other sites out. One that points its own name at this machine shows in Host,
 * and one that sends a request from its own page shows in Origin.
 */
export function ownSiteOnly(names: readonly string[]): MiddlewareHandler {
  const allowed = new Set(["localhost", ...names.map((name) => name.toLowerCase())]);
  return async (c, next) => {
    const { host, hostname } = new URL(c.req.url);
    if (!allowed.has(hostname) && !isIP(hostname.replace(/^\[|\]$/g, ""))) {
      return refuse(c, 403, "This host name is not allowed. Name it with --allow-host.");
    }
    const origin = c.req.header("origin");
    if (origin !== undefined && URL.parse(origin)?.host !== host) {
      return refuse(c, 403, "Requests from other sites are refused.");
    }
    return next();
  };
}

export function requireToken(token: string): MiddlewareHandler {
  return async (c, next) => {
    const given = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1] ?? c.req.query("token");
    if (await timingSafeEqual(token, given ?? "")) return next();
    c.header("www-authenticate", "Bearer");
    return refuse(c, 401, "Send the token that `greenbranch dashboard` printed, as a Bearer header.");
  };
}

const OWN_FILES_ONLY =
  "default-src 'none'; script-src 'self'; connect-src 'self'; form-action 'none'; frame-ancestors 'none'";

export const policies = {
  page: `${OWN_FILES_ONLY}; style-src 'self'; img-src 'self'; base-uri 'none'`,
  bullBoard: `${OWN_FILES_ONLY}; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'self'`,
};

export const safeHeaders: MiddlewareHandler = async (c, next) => {
  await next();
  if (!c.res.headers.has("content-security-policy")) c.header("content-security-policy", policies.page);
  c.header("cache-control", "no-store");
  c.header("cross-origin-opener-policy", "same-origin");
  c.header("cross-origin-resource-policy", "same-origin");
  c.header("referrer-policy", "same-origin");
  c.header("x-content-type-options", "nosniff");
};
