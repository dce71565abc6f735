import type { RunDetail } from "../../../client/run-detail.ts";
import type { Attempt, TimelineVisit } from "../../../client/timeline.ts";
import { clock, duration } from "../format.ts";
import { Card } from "../parts/basics.tsx";
import { timeScale } from "./time-scale.ts";

/** Outcomes are the workflow's own words. These few are known to be good news. */
const goodOutcomes = new Set(["ok", "passed", "approved", "ready"]);

export function Timeline({ timeline, result, pilot }: RunDetail) {
  const start = Date.parse(result.startedAt);
  const end = start + Math.max(1, result.durationMs);
  // A pilot is at work while it waits for its tasks.
  const busy = pilot ? timeline : timeline.flatMap(({ attempts }) => attempts);
  const work = busy.map(({ startedAt, endedAt = end }) => ({ startedAt, endedAt }));
  const scale = timeScale({ startedAt: start, endedAt: end }, work);
  const place = ({ startedAt, endedAt = end }: { startedAt: number; endedAt?: number }) => ({
    left: `${100 * scale(startedAt)}%`,
    width: `${100 * (scale(endedAt) - scale(startedAt))}%`,
  });
  return (
    <Card
      title="Timeline"
      aside={`Started ${new Date(start).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "medium" })}`}
    >
      <ol class="timeline">
        {timeline.map((visit) => (
          <li>
            <span class={visit.isBranch ? "branch" : "title"}>
              {visit.step} {visit.number > 1 && <span class="muted">#{visit.number}</span>}
            </span>
            <span class="muted">{visit.outcome}</span>
            <span class="track">
              <u style={place(visit)} />
              {visit.attempts.map((attempt) => (
                <i class={toneOf(visit, attempt)} style={place(attempt)} title={describe(attempt)} />
              ))}
            </span>
            <span class="number muted">{duration((visit.endedAt ?? end) - visit.startedAt)}</span>
            {visit.attempts
              .filter((attempt) => attempt.end === "errored" || attempt.end === "lost")
              .map((attempt) => (
                <small class="line">{describe(attempt)}</small>
              ))}
          </li>
        ))}
      </ol>
    </Card>
  );
}

function toneOf({ outcome = "" }: TimelineVisit, { end }: Attempt): string {
  if (end === undefined) return "running";
  if (end === "errored" || end === "lost") return "failed";
  if (end === "completed") return goodOutcomes.has(outcome) ? "passed" : "blocked";
  return end === "stopped" ? outcome : "queued";
}

function describe({ worker, startedAt, end, note }: Attempt): string {
  return `Attempt at ${clock(startedAt)} on worker ${worker}: ${end ?? "running"}${note ? `. ${note}` : ""}`;
}
