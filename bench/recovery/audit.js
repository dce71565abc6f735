import { RunReader } from "../../dist/src/client/reader.js";
import { statusOf } from "../../dist/src/index.js";

/** Checks journals against what the model's server saw and what git holds, and counts what went wrong. */
export async function audit(site, ids, expected) {
  const totals = {};
  for (const id of ids) {
    const reader = new RunReader(site.project.engine, id);
    const entries = await reader.read();
    const counts = {
      takeovers: entries.filter(({ event, takenOver }) => event.type === "step.claimed" && takenOver).length,
      "runs-lost": isWhole(site, reader.run, expected.files) ? 0 : 1,
      ...repeatedTurns(site, reader.run, entries, expected.receivedAt),
      "duplicate-commits": duplicateCommits(site, reader.run, entries),
    };
    if (counts["runs-lost"]) console.error(`lost: ${id}`, reader.run.ending ?? reader.run.visit);
    for (const [name, count] of Object.entries(counts)) totals[name] = (totals[name] ?? 0) + count;
  }
  return totals;
}

const factsNamed = (entries, name) =>
  entries.filter(({ event }) => event.type === "fact" && event.name === name);

function isWhole({ git }, run, files) {
  const holds = ([path, text]) => git("show", `${run.input.branch}:${path}`) === text;
  return statusOf(run) === "passed" && Object.entries(files).every(holds);
}

/** A turn is repeated if it is recorded twice, or if the model is asked for it after it was recorded. */
function repeatedTurns({ requests }, run, entries, receivedAt) {
  const asked = requests.filter(({ prompt }) => prompt.includes(run.input.task.id));
  const recordedAt = ({ step, turn }) =>
    factsNamed(entries, "agent.reply").filter((entry) => entry.step === step)[turn]?.event.at;
  const late = asked.filter((request) => receivedAt.get(request) > recordedAt(request)).length;
  const turns = new Set(asked.map(({ step, turn }) => `${step}/${turn}`)).size;
  return {
    "calls-cut-short": asked.length - turns - late,
    "turns-repeated": late + Math.abs(factsNamed(entries, "agent.reply").length - turns),
  };
}

/** A run of one iteration makes two commits: its work, and the one that replaces it on delivery. */
function duplicateCommits({ git }, run, entries) {
  if (statusOf(run) !== "passed") return 0;
  const recorded = new Set(factsNamed(entries, "head").map(({ event }) => event.data.commit));
  const onBranch = Number(git("rev-list", "--count", `main..${run.input.branch}`));
  return Math.max(0, recorded.size - 2) + Math.max(0, onBranch - 1);
}
