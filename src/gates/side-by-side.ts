import { availableParallelism } from "node:os";
import type { Gate, GateSettings } from "../config/settings.ts";
import { changeExplains, type Trial } from "./blame.ts";
import { clearReports } from "./line-coverage/report-file.ts";
import { failedInstall, gatesFor, runGate, withSite, type GateRun, type Site } from "./run.ts";
import type { GateResult } from "./verdict.ts";

/** Below this, a second checkout costs about as much time as it saves. */
const MIN_SAVING_MS = 750;
const TIMING = /time[ds]?[ -]?out|too slow|deadline/i;

/** With several verdicts under way, the cores are in use already. */
let busy = false;

/** Watches the gates on the base, to count those at the start that write no file. */
export class Readers {
  readonly #site: Site;
  #untouched: string | undefined;
  #count = 0;

  private constructor(site: Site) {
    this.#site = site;
  }

  static async watch(site: Site): Promise<Readers> {
    const readers = new Readers(site);
    if (canKeepApart(site.settings)) readers.#untouched = await site.checkout.fingerprint();
    return readers;
  }

  async afterGate(): Promise<void> {
    if (this.#untouched === undefined) return;
    const isLast = this.#count === this.#site.settings.gates.length - 1;
    if (!isLast && (await this.#site.checkout.fingerprint()) === this.#untouched) this.#count++;
    else this.#untouched = undefined;
  }

  /** How many should run beside the gate that follows them. */
  worthMoving(results: readonly GateResult[]): number {
    if (results.some(({ passed, flaky }) => !passed || flaky)) return 0;
    const times = results.slice(0, this.#count + 1).map(({ durationMs }) => durationMs);
    const saving = times.reduce((sum, time) => sum + time, 0) - Math.max(...times);
    return saving >= MIN_SAVING_MS ? this.#count : 0;
  }
}

/**
 * Runs the first gates at once: those that only read in a second checkout, and the next in the trial's own.
 * If the readers write nothing, each gate has seen just the files that it would have seen in its turn.
 * Undefined if they did write, or if the crowding may have caused a failure. The trial's checkout is then spoilt.
 */
export async function runSideBySide(trial: Trial): Promise<ReadonlyMap<string, GateRun> | undefined> {
  const { readers = 0 } = trial.baseline;
  const gates = gatesFor(trial.settings, trial.baseline);
  const next = gates[readers];
  if (readers === 0 || !next || busy) return new Map();

  busy = true;
  const [read, own] = await Promise.all([
    runReaders(trial, gates.slice(0, readers)),
    runGate(trial, next),
  ]).finally(() => (busy = false));
  if (!read) return undefined;
  const runs = [...read, own];
  for (const run of runs) if (await isDoubtful(trial, run)) return undefined;
  return new Map(runs.map((run) => [run.name, run]));
}

function runReaders(trial: Trial, gates: readonly Gate[]): Promise<GateRun[] | undefined> {
  return withSite(trial, { commit: trial.commit, base: trial.baseline.commit }, async (site) => {
    if (await failedInstall(site)) return undefined;
    await clearReports(site);
    const untouched = await site.checkout.fingerprint();
    const runs = await Promise.all(gates.map((gate) => runGate(site, gate)));
    return (await site.checkout.fingerprint()) === untouched ? runs : undefined;
  });
}

async function isDoubtful(trial: Trial, run: GateRun): Promise<boolean> {
  if (!run.failed) return false;
  if (run.timedOut || run.problems.length === 0) return true;
  return run.problems.some(({ message }) => TIMING.test(message)) || !(await changeExplains(trial, run));
}

/** Only bubblewrap gives each command its own ports and /tmp, and leaves it nowhere to write unseen. */
function canKeepApart({ sandbox, gates }: GateSettings): boolean {
  const isolated = sandbox !== false && !sandbox.network && process.platform === "linux";
  return isolated && gates.length > 1 && availableParallelism() > 1;
}
