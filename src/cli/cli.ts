import type { Place } from "../client/place.ts";
import type { Project } from "../client/project.ts";
import { messageOf } from "../core/errors.ts";
import type { Workflow } from "../core/workflow.ts";
import { printable } from "./text.ts";

export const exitCodes = { passed: 0, failed: 1, usage: 2, blocked: 3, interrupted: 130 } as const;

export type WorkflowLoader = () => Promise<readonly Workflow[]>;

/** The part of `process` through which a command speaks and is interrupted. */
export interface Terminal {
  readonly stdout: NodeJS.WritableStream;
  readonly stderr: NodeJS.WritableStream & { readonly isTTY?: boolean };
  on(signal: string, listener: () => void): unknown;
}

interface Invocation {
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly terminal: Terminal;
  readonly builtIns: WorkflowLoader;
}

/** One invocation: where it stands and how it speaks. Commands import what they need when they run. */
export class Cli {
  readonly flags: { json?: boolean; debug?: boolean } = {};
  readonly cwd: string;
  readonly env: NodeJS.ProcessEnv;
  readonly terminal: Terminal;
  readonly builtIns: WorkflowLoader;
  exitCode = 0;
  /** Replaced while a live display is on the screen, so that lines go above it. */
  writeLine = (line: string): void => void this.terminal.stderr.write(`${line}\n`);
  readonly #noted = new Set<string>();
  #interrupt: AbortController | undefined;

  constructor({ cwd, env, terminal, builtIns }: Invocation) {
    this.cwd = cwd;
    this.env = env;
    this.terminal = terminal;
    this.builtIns = builtIns;
  }

  /** Progress and messages, on stderr. */
  readonly say = (text: string): void => this.writeLine(printable(text));

  readonly note = (text: string): void => {
    if (!this.#noted.has(text)) this.say(`Note: ${text}`);
    this.#noted.add(text);
  };

  /** The command's answer, on stdout. */
  print(value: unknown, asText: () => string): void {
    const text = this.flags.json ? JSON.stringify(value, null, 2) : printable(asText());
    if (text) this.terminal.stdout.write(`${text}\n`);
  }

  get interrupted(): boolean {
    return this.#interrupt?.signal.aborted ?? false;
  }

  /** From the first call on, Ctrl-C aborts the signal instead of ending the process. */
  catchInterrupt(): AbortSignal {
    if (!this.#interrupt) {
      const interrupt = (this.#interrupt = new AbortController());
      // Not `once`: npm forwards a Ctrl-C that the terminal has already sent to the whole group.
      for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) this.terminal.on(name, () => interrupt.abort());
    }
    return this.#interrupt.signal;
  }

  async place(): Promise<Place> {
    return (await import("../client/place.ts")).openPlace(this);
  }

  /** For commands that only read or pause runs. */
  reading<Value>(use: (project: Project) => Promise<Value>): Promise<Value> {
    return this.#withProject(async () => [], use);
  }

  /** For commands that start, retry or work on runs. */
  running<Value>(use: (project: Project) => Promise<Value>): Promise<Value> {
    return this.#withProject(async (place) => {
      const [builtIns, { configuredWorkflows }] = await Promise.all([
        this.builtIns(),
        import("../client/modules.ts"),
      ]);
      return [...new Set([...builtIns, ...(await configuredWorkflows(await place))])];
    }, use);
  }

  async #withProject<Value>(
    load: (place: Promise<Place>) => Promise<readonly Workflow[]>,
    use: (project: Project) => Promise<Value>,
  ): Promise<Value> {
    const opening = this.place();
    const [{ openProject }, place, workflows] = await Promise.all([
      import("../client/project.ts"),
      opening,
      load(opening),
    ]);
    const onError = (error: unknown) => {
      if (this.flags.debug) this.say(`Riding out: ${messageOf(error)}`);
    };
    const project = await openProject(place, { workflows, onNote: this.note, onError });
    try {
      return await use(project);
    } finally {
      await project.engine.close();
    }
  }
}
