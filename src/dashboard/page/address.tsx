import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";

export function go(to: string, { replace = false } = {}): void {
  if (new URL(to, location.href).pathname !== location.pathname) scrollTo(0, 0);
  history[replace ? "replaceState" : "pushState"](null, "", to);
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Today's address with some parameters changed. An empty one is left out. */
export function withParams(changes: Readonly<Record<string, string | number>>): string {
  const url = new URL(location.href);
  for (const [name, value] of Object.entries(changes)) {
    if (value === "") url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  return url.pathname + url.search;
}

export function param(name: string): string {
  return new URLSearchParams(location.search).get(name) ?? "";
}

export function runPath(runId: string): string {
  return `/runs/${encodeURIComponent(runId)}`;
}

export function useAddress(): URL {
  const [address, setAddress] = useState(location.href);
  useEffect(() => {
    const follow = () => setAddress(location.href);
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);
  return new URL(address);
}

interface LinkProps {
  readonly to: string;
  readonly class?: string;
  readonly current?: boolean;
  readonly children: ComponentChildren;
}

export function Link({ to, current, ...rest }: LinkProps) {
  const onClick = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to);
  };
  return <a href={to} aria-current={current ? "page" : undefined} onClick={onClick} {...rest} />;
}
