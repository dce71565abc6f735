import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import writeFileAtomic from "write-file-atomic";
import { isSettled } from "../core/state.ts";
import { fileStem } from "../plans/ids.ts";
import { fetchBranch } from "./branch.ts";
import { LogFile } from "./log-file.ts";
import { isTaskRun } from "./lookup.ts";
import type { PilotUpdate } from "./pilot-summary.ts";
import type { Project } from "./project.ts";
import type { RunUpdate } from "./watch.ts";

const FOLDER_NAME = "artifacts";
const LOG_NAME = "automation.log";
const SUMMARY_NAME = "pilot_run_summary.json";

/** What runs leave in the repository of the machine that submitted them. */
export class Artifacts {
  readonly #project: Project;
  readonly #folder: string;
  readonly #log: LogFile;
  readonly #contents = new Map<string, string>();
  readonly #inTurn = pLimit(1);
  #lastNews = "";

  constructor(project: Project) {
    const { root, commonDirectory } = project.repository;
    this.#project = project;
    this.#folder = join(root, FOLDER_NAME);
    this.#log = new LogFile(join(this.#folder, LOG_NAME), join(commonDirectory, "greenbranch-log.lock"));
  }

  async publish({ run, result, lines, adr, changed }: RunUpdate): Promise<void> {
    if (!changed) return;
    await this.#prepare(LOG_NAME);
    await this.#inTurn(() => this.#log.append({ runId: run.id, taskId: result.taskId }, lines));
    if (!isTaskRun(run)) return;
    // The files are named for the task, so they belong to its latest run.
    if (!(await this.#project.engine.isLatest(run))) return;

    // A result that says "passed" comes after the branch that it names.
    if (isSettled(result.status)) await fetchBranch(this.#project, run);
    const stem = fileStem(run.input.task.id);
    if (adr !== undefined) await this.#write(`${stem}_adr.md`, adr);
    await this.#write(`${stem}_result.json`, `${JSON.stringify(result, null, 2)}\n`);
  }

  /** Written when something but the clock has changed, and only for the project's latest pilot. */
  async publishSummary({ run, summary }: PilotUpdate): Promise<void> {
    const news = JSON.stringify(summary, (key, value: unknown) => (key === "durationMs" ? 0 : value));
    if (news === this.#lastNews || !(await this.#project.engine.isLatest(run))) return;
    await this.#write(SUMMARY_NAME, `${JSON.stringify(summary, null, 2)}\n`);
    this.#lastNews = news;
  }

  /** Replaces a file atomically. */
  async #write(name: string, content: string): Promise<void> {
    if (this.#contents.get(name) === content) return;
    await this.#prepare(name);
    await writeFileAtomic(join(this.#folder, name), content);
    this.#contents.set(name, content);
  }

  /** Only our own names are hidden from git, since the folder may be the user's too. */
  async #prepare(name: string): Promise<void> {
    await mkdir(this.#folder, { recursive: true });
    if (this.#contents.has(name)) return;
    await this.#inTurn(() => this.#project.repository.exclude([`/${FOLDER_NAME}/${name}`]));
    this.#contents.set(name, "");
  }
}
