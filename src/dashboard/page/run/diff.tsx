import type { DiffFile, RunDiff } from "../../../client/run-diff.ts";
import { count } from "../format.ts";
import { Badge, Empty, Pending } from "../parts/basics.tsx";
import { useLive } from "../server.ts";

const signs = { add: "+", del: "−", normal: "", hunk: "" };

export function Diff({ path }: { path: string }) {
  const live = useLive<RunDiff>(`${path}/diff`, { once: true });
  if (!live.data) return <Pending live={live} />;
  const { files, measured } = live.data;
  if (files.length === 0)
    return <Empty title="No change yet">It shows once the executor has finished an iteration.</Empty>;
  return (
    <>
      {!measured && <p class="muted">Coverage has not been measured on this code, so no line is marked.</p>}
      {files.map((file) => (
        <File key={file.path} {...file} />
      ))}
    </>
  );
}

function File({ path, added, removed, lines, omitted }: DiffFile) {
  const uncovered = lines.filter((line) => line.uncovered).length;
  return (
    <details class="card diff" open={!path.startsWith("docs/adr/")}>
      <summary>
        <b class="mono line">{path}</b>
        <span class="aside">
          {uncovered > 0 && <Badge status="blocked" label={`${uncovered} uncovered`} />}
          <span class="toned passed">+{added}</span>
          <span class="toned failed">−{removed}</span>
        </span>
      </summary>
      <table>
        <tbody>
          {lines.map(({ kind, oldLine, newLine, text, uncovered: missed }) => (
            <tr class={missed ? "uncovered" : kind}>
              <td>{oldLine}</td>
              <td>{newLine}</td>
              <td>{signs[kind]}</td>
              <td>
                {missed && <small>not covered</small>}
                {text}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {omitted > 0 && <p class="pager">{count(omitted)} more lines are not shown. git diff has them all.</p>}
    </details>
  );
}
