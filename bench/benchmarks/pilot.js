import { setTimeout as sleep } from "node:timers/promises";
import { contest, contestants } from "../pipeline/contest.js";
import { interleave, row } from "../support/measure.js";

const tasks = [["lint"], ["test"], ["lint"], ["test"], []].map((faults, index) => ({
  id: `Task-${index + 1}`,
  name: `total${index + 1}`,
  faults,
}));
const delaysMs = { design: 21_000, implement: 30_000, triage: 12_000, review: 12_000 };
const staggerMs = 40_000;

export default async function pilot({ rounds }) {
  const timed = (contestant) => () => contest(contestant, tasks, delaysMs);
  // One task at a time is nine minutes of mostly waiting, so all its rounds run beside the others.
  const staggered = Array.from({ length: rounds }, (_, round) =>
    sleep(round * staggerMs).then(timed(contestants.inTurn)),
  );
  const [{ ours, atOnce }, { inTurn }] = await Promise.all([
    interleave(rounds, { ours: timed(contestants.pilot), atOnce: timed(contestants.atOnce) }),
    interleave(rounds, { inTurn: () => staggered.shift() }),
  ]);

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
