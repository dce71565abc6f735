import { appendFile, open } from "node:fs/promises";
import { pino } from "pino";
import { lock } from "proper-lockfile";
import type { LogLine } from "./log.ts";

const LOG_FORMAT = 1;
const lockOptions = {
  realpath: false,
  stale: 2000,
  // Bounded, because a folder that is gone or full is retried just like a lock that is taken.
  retries: { retries: 100, minTimeout: 10, maxTimeout: 100 },
  // The lock only keeps two writers from repeating a line.
  onCompromised: () => {},
};

/** `automation.log`. It holds each line once, however many commands follow a run or come back to it. */
export class LogFile {
  readonly #path: string;
  readonly #lockfilePath: string;
  /** The last position of each journal that the file tells of. */
  readonly #written = new Map<string, number>();
  #bytesSeen = 0;

  constructor(path: string, lockfilePath: string) {
    this.#path = path;
    this.#lockfilePath = lockfilePath;
  }

  async append(fields: { runId: string; taskId: string | null }, lines: readonly LogLine[]): Promise<void> {
    if (lines.length === 0) return;
    const unlock = await lock(this.#path, { ...lockOptions, lockfilePath: this.#lockfilePath });
    try {
      await this.#catchUp();
      let text = "";
      const options = { level: "debug", timestamp: false, base: { formatVersion: LOG_FORMAT, ...fields } };
      const logger = pino(options, { write: (line) => void (text += line) });
      for (const { level, msg, call, ...rest } of lines) {
        if (rest.seq > (this.#written.get(rest.journal) ?? 0)) logger[level]({ ...rest, ...call }, msg);
      }
      await appendFile(this.#path, text);
    } finally {
      await unlock().catch(() => {});
    }
  }

  async #catchUp(): Promise<void> {
    const file = await open(this.#path, "a+");
    const { size } = await file.stat();
    for await (const line of file.readLines({ start: this.#bytesSeen })) {
      const [, journal, seq] = /"journal":"([^"]+)","seq":(\d+)/.exec(line) ?? [];
      if (journal) this.#written.set(journal, Number(seq));
    }
    this.#bytesSeen = size;
  }
}
