import { interleave, rounded } from "../support/measure.js";
import { repositoryFiles, start, storedRuns, tasks, turns } from "../wide/cases.js";

const LARGE = [
  { what: "stored runs", size: 100_000, measure: storedRuns },
  { what: "turns", size: 1000, measure: turns },
  { what: "tasks", size: 10_000, measure: tasks },
  { what: "files", size: 50_000, measure: repositoryFiles },
];

/** Commands on an empty project, then on large inputs. Each is measured at a tenth of its size too, to show growth. */
export default async function wide({ rounds }) {
  const repeat = (commands) => interleave(rounds, commands);
  const rows = rowsOf(await start(repeat), "");
  for (const { what, size, measure } of LARGE) {
    for (const count of [size / 10, size])
      rows.push(...rowsOf(await measure(count, repeat), `${count} ${what}: `));
  }
  return rows;
}

function rowsOf(commands, prefix) {
  return Object.entries(commands).map(([command, figures]) => ({
    name: prefix + command,
    ...Object.fromEntries(Object.entries(figures).map(([key, value]) => [key, rounded(value)])),
  }));
}
