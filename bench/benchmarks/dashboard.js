import { inOwnProcess, interleave, row } from "../support/measure.js";

const SCRIPT = new URL("../dashboard/measure.js", import.meta.url);
const TARGET_MS = 200;

/** There is no peer here: each time is set against the target for a page. */
export default async function dashboard({ rounds }) {
  const { times } = await interleave(rounds, { times: () => inOwnProcess(SCRIPT) });
  return Object.entries(times).map(([name, ours]) =>
    row({ name, ours, peer: TARGET_MS, peerName: "the target", unit: "ms", better: "lower" }),
  );
}
