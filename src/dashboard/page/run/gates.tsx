import type { RunResult } from "../../../client/result.ts";
import type { Iteration } from "../../../client/tally.ts";
import { duration } from "../format.ts";
import { Badge, Card, Empty } from "../parts/basics.tsx";
import { Icon } from "../parts/icon.tsx";

type Gate = Iteration["gates"][number];

export function Gates({ iterations, baseline }: RunResult) {
  if (!baseline && iterations.length === 0) {
    return <Empty title="No gate has run yet">The base is checked first, then each iteration.</Empty>;
  }
  return (
    <>
      {iterations
        .map((iteration, index) => <Judged key={index} number={index + 1} {...iteration} />)
        .reverse()}
      {baseline && (
        <Card
          title="Base"
          aside={<Badge status={baseline.status === "green" ? "passed" : "failed"} label={baseline.status} />}
        >
          <GateList gates={baseline.gates} />
        </Card>
      )}
    </>
  );
}

function Judged({
  number,
  passed,
  class: kind,
  commit,
  gates,
  coverage,
  findings,
  rejected,
}: Iteration & { number: number }) {
  const aside = (
    <>
      {coverage && `${coverage.changedLines}% of changed lines covered, ${coverage.min}% needed`}
      <code>{commit.slice(0, 7)}</code>
      <Badge status={passed ? "passed" : "failed"} label={kind ?? "passed"} />
    </>
  );
  return (
    <Card title={`Iteration ${number}`} aside={aside}>
      <GateList gates={gates} />
      {findings.length > 0 && (
        <div class="banner blocked">
          This change may weaken the gates.
          <Problems problems={findings.map((finding) => ({ ...finding, code: finding.kind }))} />
        </div>
      )}
      {rejected && (
        <p class="banner blocked">
          Sent back by {rejected.by}: {rejected.notes}
        </p>
      )}
    </Card>
  );
}

export function GateList({ gates }: { gates: readonly Gate[] }) {
  return (
    <ul class="gates">
      {gates.map(({ name, passed, durationMs, testCount, flaky, note, diagnostics, omitted, outputTail }) => (
        <li class={passed ? "passed" : "failed"}>
          <header>
            <Icon name={passed ? "tick" : "cross"} />
            <b>{name}</b>
            <span class="muted">
              {[
                flaky ? "flaky" : passed ? "passed" : "failed",
                testCount !== undefined && `${testCount} tests`,
              ]
                .filter(Boolean)
                .join(" · ")}
            </span>
            <span class="aside">{durationMs > 0 && duration(durationMs)}</span>
          </header>
          {note && <p>{note}</p>}
          {diagnostics.length > 0 && <Problems problems={diagnostics} />}
          {omitted && <p class="muted">And {omitted} more.</p>}
          {outputTail && (
            <details>
              <summary>End of the output</summary>
              <pre>{outputTail}</pre>
            </details>
          )}
        </li>
      ))}
    </ul>
  );
}

function Problems({ problems }: { problems: Gate["diagnostics"] }) {
  return (
    <ul class="problems">
      {problems.map(({ file, line, code, message }) => (
        <li>
          <b>{[file, line].filter(Boolean).join(":")}</b> <span class="muted">{code}</span>
          <div>{message}</div>
        </li>
      ))}
    </ul>
  );
}
