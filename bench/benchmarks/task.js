import { contest, contestants } from "../pipeline/contest.js";
import { interleave, row } from "../support/measure.js";

const tasks = [{ id: "Task-1", name: "total", faults: ["lint", "test"] }];
// Only the design has work beside it, so the other calls' delays would just be subtracted again.
const delaysMs = { design: 21_000, implement: 0, triage: 0, review: 0 };

export default async function task({ rounds }) {
  const timed = (contestant) => async () => {
    const { seconds, modelSeconds, repairCalls } = await contest(contestant, tasks, delaysMs);
    return { overhead: seconds - modelSeconds, repairCalls };
  };
  const { ours, peer } = await interleave(rounds, {
    ours: timed(contestants.run),
    peer: timed(contestants.inTurn),
  });

  const against = { peerName: "The two-agent procedure on LangGraph JS", better: "lower" };
  return [
    row({ name: "overhead", ours: ours.overhead, peer: peer.overhead, unit: "s", ...against }),
    row({ name: "repair-calls", ours: ours.repairCalls, peer: peer.repairCalls, unit: "calls", ...against }),
  ];
}
