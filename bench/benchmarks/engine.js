import { dirname } from "node:path";
import { ensurePackages } from "../../scripts/packages.js";
import { inOwnProcess, interleave, row } from "../support/measure.js";

const OURS = new URL("../engine/greenbranch.js", import.meta.url);
const PEER = new URL("../engine/langgraph.js", import.meta.url);
const peerName = "LangGraph JS on SQLite, synced";

export default async function engine({ rounds }) {
  ensurePackages(dirname(import.meta.dirname), "the peer (SQLite may take a few minutes to compile)");
  const { sameQueue, crossQueue, langGraph } = await interleave(rounds, {
    sameQueue: () => inOwnProcess(OURS, "same-queue"),
    langGraph: () => inOwnProcess(PEER),
    crossQueue: () => inOwnProcess(OURS, "cross-queue"),
  });

  // LangGraph has no queues: both rows compare with the same figure.
  const speed = { peer: langGraph.stepsPerSecond, peerName, unit: "steps/s", better: "higher" };
  const size = { peer: langGraph.bytesPerRun, peerName, unit: "bytes", better: "lower" };
  return [
    row({ name: "same-queue", ours: sameQueue.stepsPerSecond, ...speed }),
    row({ name: "cross-queue", ours: crossQueue.stepsPerSecond, ...speed }),
    row({ name: "stored-per-run", ours: Math.max(sameQueue.bytesPerRun, crossQueue.bytesPerRun), ...size }),
  ];
}
