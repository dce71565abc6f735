import { contest, contestants } from "../pipeline/contest.js";
import { interleave, row } from "../support/measure.js";

const tasks = [["lint"], ["test"], ["lint"], ["test"], []].map((faults, index) => ({
  id: `Task-${index + 1}`,
  name: `total${index + 1}`,
  faults,
}));
const delaysMs = { design: 21_000, implement: 30_000, triage: 12_000, review: 12_000 };

export default async function pilot({ rounds }) {
  const timed = (contestant) => () => contest(contestant, tasks, delaysMs);
  const { ours, inTurn, atOnce } = await interleave(rounds, {
    ours: timed(contestants.pilot),
    inTurn: timed(contestants.inTurn),
    atOnce: timed(contestants.atOnce),
  });

  const peerName = "The two-agent procedure on LangGraph JS";
  const time = { ours: ours.seconds, unit: "s", better: "lower" };
  return [
    row({ name: "wall-time", ...time, peer: inTurn.seconds, peerName }),
    row({
      name: "wall-time-peer-at-once",
      ...time,
      peer: atOnce.seconds,
      peerName: `${peerName}, all five at once`,
    }),
    row({
      name: "repair-calls",
      ours: ours.repairCalls,
      peer: inTurn.repairCalls,
      peerName,
      unit: "calls",
      better: "lower",
    }),
  ];
}
