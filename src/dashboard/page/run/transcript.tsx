import { useState } from "preact/hooks";
import type { Passage, TranscriptPage } from "../../../client/transcript.ts";
import { Link, param, withParams } from "../address.tsx";
import { clock, count } from "../format.ts";
import { Card, Pending } from "../parts/basics.tsx";
import { useLive } from "../server.ts";

const PAGE_SIZE = 50;
const marks = { prompt: "prompt", reasoning: "thinking", call: "call", result: "result" };

/** Without an offset it shows the last page, and so follows the run. */
export function Transcript({ path }: { path: string }) {
  const offset = param("offset");
  const live = useLive<TranscriptPage>(
    `${path}/transcript?limit=${PAGE_SIZE}${offset && `&offset=${offset}`}`,
  );
  if (!live.data) return <Pending live={live} />;
  const { items, total } = live.data;
  const first = items[0]?.index ?? total;
  const next = first + items.length;
  const pager = (
    <span class="pager">
      <span>
        {count(first + 1)}–{count(next)} of {count(total)}
      </span>
      {first > 0 && <Link to={withParams({ offset: 0 })}>First</Link>}
      {first > 0 && <Link to={withParams({ offset: Math.max(0, first - PAGE_SIZE) })}>Earlier</Link>}
      {next < total && <Link to={withParams({ offset: next })}>Later</Link>}
      {offset && <Link to={withParams({ offset: "" })}>Latest</Link>}
    </span>
  );
  return (
    <Card title="Transcript" aside={pager}>
      {/* A reversed column starts at its foot and stays there as it grows. */}
      <div class={offset ? "transcript" : "transcript following"} tabIndex={0}>
        <ol>
          {items.map(({ index, time, step, passages }) => (
            <li key={index}>
              <time>{clock(time)}</time>
              <span class="muted">{step}</span>
              <div>
                {passages.map((passage) => (
                  <Said {...passage} />
                ))}
              </div>
            </li>
          ))}
        </ol>
      </div>
    </Card>
  );
}

function Said({ kind, subject, text, failed }: Passage) {
  const [open, setOpen] = useState(false);
  if (kind === "text") return <p class="speech">{text}</p>;
  if (kind === "note" || kind === "usage") return <p class={failed ? `${kind} warns` : kind}>{subject}</p>;
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span class={`mark ${failed ? "failed" : kind}`}>{failed ? "failed" : marks[kind]}</span>
        <span class="mono line">{subject || text.slice(0, 200)}</span>
      </summary>
      {open && <pre>{text}</pre>}
    </details>
  );
}
