import { plainTakeover } from "../recovery/bullmq.js";
import { soak } from "../recovery/soak.js";
import { outage, takeover } from "../recovery/takeover.js";
import { interleave, row } from "../support/measure.js";

export default async function recovery({ rounds }) {
  const { killed, frozen, plain } = await interleave(rounds, {
    killed: () => takeover("SIGKILL"),
    plain: () => plainTakeover(),
    frozen: () => takeover("SIGSTOP"),
  });
  // BullMQ cannot tell the two apart: in both cases it waits for the job's lock to lapse.
  const time = { peer: plain.seconds, peerName: "BullMQ with its defaults", unit: "s", better: "lower" };
  const counts = Object.entries({ ...(await outage()), ...(await soak()) });
  return [
    row({ name: "takeover", ours: killed.seconds, ...time }),
    row({ name: "takeover-frozen", ours: frozen.seconds, ...time }),
    ...counts.map(([name, ours]) => ({ name, ours, peer: null, peerName: null, unit: "count", ratio: null })),
  ];
}
