import { plainTakeover } from "../recovery/bullmq.js";
import { emergencyStop, saturation } from "../recovery/gates.js";
import { soak } from "../recovery/soak.js";
import { outages, takeover } from "../recovery/takeover.js";
import { interleave, row } from "../support/measure.js";

export default async function recovery({ rounds }) {
  const { killed, frozen, plain, stop } = await interleave(rounds, {
    killed: () => takeover("SIGKILL"),
    plain: () => plainTakeover(),
    frozen: () => takeover("SIGSTOP"),
    stop: emergencyStop,
  });
  // BullMQ cannot tell the two apart: in both cases it waits for the job's lock to lapse.
  const time = { peer: plain.seconds, peerName: "BullMQ with its defaults", unit: "s", better: "lower" };
  const counts = Object.entries({ ...(await outages()), ...(await saturation()), ...(await soak()) });
  return [
    row({ name: "takeover", ours: killed.seconds, ...time }),
    row({ name: "takeover-frozen", ours: frozen.seconds, ...time }),
    alone("stop", Number(stop.seconds.toFixed(2)), "s"),
    ...counts.map(([name, count]) => alone(name, count, "count")),
  ];
}

const alone = (name, ours, unit) => ({ name, ours, peer: null, peerName: null, unit, ratio: null });
