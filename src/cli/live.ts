import type { Cli } from "./cli.ts";
import { printable } from "./text.ts";

export interface LiveDisplay {
  /** False in a pipe, where `show` does nothing. */
  readonly drawn: boolean;
  show(text: string): void;
  close(): void;
}

/** Text that redraws itself at the foot of a terminal. */
export async function liveDisplay(cli: Cli): Promise<LiveDisplay> {
  const { stderr } = cli.terminal;
  if (!stderr.isTTY || cli.env.TERM === "dumb") return { drawn: false, show() {}, close() {} };
  const { createLogUpdate } = await import("log-update");
  const draw = createLogUpdate(stderr, { showCursor: true });
  const { writeLine } = cli;
  let shown = "";
  cli.writeLine = (line) => {
    draw.clear();
    writeLine(line);
    if (shown) draw(shown);
  };
  return {
    drawn: true,
    show(text) {
      shown = printable(text);
      draw(shown);
    },
    close() {
      draw.clear();
      draw.done();
      cli.writeLine = writeLine;
    },
  };
}
