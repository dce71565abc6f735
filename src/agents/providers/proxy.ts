import { SetupError } from "../../core/errors.ts";

export interface Proxy {
  readonly url: string;
  /** The hosts that are reached without it, as `NO_PROXY` lists them. */
  readonly except: string;
}

/** No proxy can reach a server on this machine. */
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export function proxyFor(target: string, env: NodeJS.ProcessEnv): Proxy | undefined {
  const { protocol, hostname } = new URL(target);
  const proxy = setting(`${protocol.slice(0, -1)}_proxy`, env);
  if (!proxy || LOOPBACK.test(hostname)) return undefined;
  const url = proxy.value.includes("://") ? proxy.value : `http://${proxy.value}`;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw new SetupError(`${proxy.variable} must be an http:// or https:// URL, such as http://proxy:3128.`);
  }
  return { url, except: setting("no_proxy", env)?.value ?? "" };
}

export async function fetchThrough({ url, except }: Proxy): Promise<typeof fetch> {
  const undici = await import("undici");
  const dispatcher = new undici.EnvHttpProxyAgent({
    httpProxy: url,
    httpsProxy: url,
    noProxy: except,
    // Only in a tunnel can a proxy's refusal, which costs nothing, be told from the provider's answer.
    proxyTunnel: true,
  });
  // Node's own fetch may not fit this version's dispatcher. The two differ only in their declared types.
  const send = undici.fetch as unknown as (target: unknown, request: object) => Promise<Response>;
  return (target, request) => send(target, { ...request, dispatcher });
}

/** The lower-case spelling comes first, as it does for curl. */
function setting(name: string, env: NodeJS.ProcessEnv) {
  return [name, name.toUpperCase()]
    .map((variable) => ({ variable, value: env[variable]?.trim() ?? "" }))
    .find(({ value }) => value !== "");
}
