import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import type { Live } from "../server.ts";

interface Titled {
  readonly title: string;
  /** Shown at the far end of the title's line. */
  readonly aside?: ComponentChildren;
  readonly children?: ComponentChildren;
}

export function Heading({ title, aside, children }: Titled) {
  useEffect(() => void (document.title = `${title} · greenbranch`), [title]);
  return (
    <header class="heading">
      <h1>{title}</h1>
      {children}
      <div class="aside">{aside}</div>
    </header>
  );
}

export function Card({ title, aside, children }: Titled) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <div class="aside">{aside}</div>
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Titled) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

/** What stands in for data that has not come. */
export function Pending({ live: { fault } }: { live: Live<unknown> }) {
  return fault ? <Empty title="Nothing to show">{fault.message}</Empty> : <p class="empty muted">Loading…</p>;
}

export function Badge({ status, label = status }: { status: string; label?: string }) {
  return <span class={`badge ${status}`}>{label}</span>;
}

/** Our own messages put commands between backticks. */
export function Sentence({ text }: { text: string }) {
  return <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

export function Figure({ title, children }: Titled) {
  return (
    <div>
      <dt>{title}</dt>
      <dd>{children}</dd>
    </div>
  );
}

/** A column whose name starts with # holds numbers. */
export function Table({ columns, children }: { columns: readonly string[]; children: ComponentChildren }) {
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {columns.map((name) => (
              <th class={name.startsWith("#") ? "number" : undefined}>{name.replace(/^#/, "")}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
