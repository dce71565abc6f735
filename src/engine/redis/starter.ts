import type { SetupError } from "../../core/errors.ts";
import { diskFault, exitFault, startFault } from "./faults.ts";
import type { ServerFolder } from "./folder.ts";
import { ensureServer } from "./server.ts";

const REST_AFTER_FAULT_MS = 1000;
const REPORT_INTERVAL_MS = 60_000;

type FaultListener = (fault: SetupError) => void;

/** Starts the private server for one process: one try at a time, and not in a tight loop while a fault lasts. */
export class Starter {
  readonly #folder: ServerFolder;
  readonly #env: NodeJS.ProcessEnv;
  #listener: FaultListener;
  #hasConnected = false;
  #trying: Promise<void> | undefined;
  #triedAt = -Infinity;
  #faultAt = -Infinity;
  #reportedAt = -Infinity;

  constructor(folder: ServerFolder, env: NodeJS.ProcessEnv, listener: FaultListener) {
    this.#folder = folder;
    this.#env = env;
    this.#listener = listener;
  }

  /** Marks the end of the first connection. From here on, a fault is an outage and not a refusal. */
  reportTo(listener: FaultListener): void {
    this.#listener = listener;
    this.#hasConnected = true;
  }

  start(): void {
    const resting = this.#faultAt >= this.#triedAt && performance.now() - this.#triedAt < REST_AFTER_FAULT_MS;
    if (this.#trying || resting) return;
    this.#triedAt = performance.now();
    this.#trying = this.#try()
      .catch((error: unknown) => this.#report(startFault(this.#folder.path, error)))
      .finally(() => (this.#trying = undefined));
  }

  async settled(): Promise<void> {
    await this.#trying;
  }

  async #try(): Promise<void> {
    // Every user of a server that a full disk stopped should hear of it, not only the one that started it.
    const fault = this.#hasConnected && diskFault(this.#folder);
    if (fault) this.#report(fault);
    await ensureServer(this.#folder, this.#env, () => this.#report(exitFault(this.#folder)));
  }

  #report(fault: SetupError): void {
    this.#faultAt = performance.now();
    if (this.#faultAt - this.#reportedAt < REPORT_INTERVAL_MS) return;
    this.#reportedAt = this.#faultAt;
    this.#listener(fault);
  }
}
