import { mkdtemp, rm } from "node:fs/promises";
import { execaNode } from "execa";

/**
 * Runs each contestant once a round, so that a busy spell on the machine falls on all alike.
 * A contestant returns an object of figures; the result holds the median of each.
 */
export async function interleave(rounds, contestants) {
  const entries = Object.entries(contestants).map(([name, run]) => ({ name, run, samples: [] }));
  for (let round = 1; round <= rounds; round++) {
    for (const { name, run, samples } of round % 2 ? entries : entries.toReversed()) {
      const figures = await run();
      console.error(
        `round ${round}/${rounds} ${name}: ${JSON.stringify(figures, (_, value) => rounded(value))}`,
      );
      samples.push(figures);
    }
  }
  return Object.fromEntries(entries.map(({ name, samples }) => [name, medians(samples)]));
}

/** Runs a script in a new process, with an empty folder as its first argument, and returns the JSON that it prints. */
export async function inOwnProcess(script, ...args) {
  // /tmp is often in memory, where a sync costs nothing.
  const folder = await mkdtemp("/var/tmp/greenbranch-bench-");
  try {
    const env = { PATH: process.env.PATH, HOME: folder };
    const { stdout } = await execaNode(script, [folder, ...args], {
      env,
      extendEnv: false,
      // An inherited `--eval` would run the caller again, in place of the script.
      nodeOptions: [],
      stderr: "inherit",
      ipc: false,
    });
    return JSON.parse(stdout);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** A row of the report. `better` is "higher" or "lower": either way, a ratio above 1 is in our favour. */
export function row({ name, ours, peer, peerName, unit, better }) {
  const ratio = better === "higher" ? ours / peer : peer / ours;
  return { name, ours: rounded(ours), peer: rounded(peer), peerName, unit, ratio: rounded(ratio) };
}

function medians(samples) {
  return Object.fromEntries(
    Object.keys(samples[0]).map((key) => [key, median(samples.map((sample) => sample[key]))]),
  );
}

function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
}

export function rounded(value) {
  return typeof value === "number" ? Number(value.toFixed(value < 100 ? 2 : 0)) : value;
}
