import { useEffect, useState } from "preact/hooks";

const POLL_MS = 500;
/** A connection that has gone dead, as after a sleep or through a tunnel, may never say so. */
const PATIENCE_MS = 15_000;
const TOKEN_KEY = "greenbranch-token";

export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** Moves the token out of the address bar, so that a copied link does not carry it. */
export function keepToken(): void {
  const url = new URL(location.href);
  const token = url.searchParams.get("token");
  if (token === null) return;
  localStorage.setItem(TOKEN_KEY, token);
  url.searchParams.delete("token");
  history.replaceState(null, "", url);
}

async function request(path: string, init: RequestInit): Promise<string> {
  const authorization = `Bearer ${encodeURIComponent(localStorage.getItem(TOKEN_KEY) ?? "")}`;
  const response = await fetch(`/api${path}`, { ...init, headers: { authorization } }).catch(() => {
    throw new Refusal(0, "The dashboard's server does not answer.");
  });
  if (response.ok) return response.text();
  const { error }: { error: { message: string } } = await response.json();
  throw new Refusal(response.status, error.message);
}

export async function post<Answer>(path: string, body: object = {}): Promise<Answer> {
  return JSON.parse(await request(path, { method: "POST", body: JSON.stringify(body) }));
}

export interface Live<Data> {
  /** The last answer, which stays through a fault and while another query of the same route loads. */
  readonly data?: Data;
  readonly fault?: Error;
}

/** Asks again and again. Each answer is whole, so nothing can be missed while the connection is down. */
export function useLive<Data>(path: string, { once = false } = {}): Live<Data> {
  const [live, setLive] = useState<Live<Data>>({});
  useEffect(() => {
    const stopped = new AbortController();
    let timer: number | undefined;
    const ask = async () => {
      try {
        if (!document.hidden) {
          const signal = AbortSignal.any([stopped.signal, AbortSignal.timeout(PATIENCE_MS)]);
          setLive({ data: JSON.parse(await request(path, { signal })) });
          if (once) return;
        }
      } catch (fault) {
        if (!stopped.signal.aborted && fault instanceof Error) setLive(({ data }) => ({ data, fault }));
      }
      if (!stopped.signal.aborted) timer = window.setTimeout(() => void ask(), POLL_MS);
    };
    void ask();
    return () => {
      stopped.abort();
      clearTimeout(timer);
    };
  }, [path, once]);
  return live;
}
