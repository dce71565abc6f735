import type { Command } from "commander";
import type { FollowOptions } from "../client/follow.ts";
import type { ArtifactSource } from "../steps/artifacts/send.ts";
import type { Cli } from "./cli.ts";

export interface ArtifactFlags {
  readonly artifacts?: string[];
  readonly artifactVersion?: string;
  readonly notes?: string;
}

export function withArtifacts(command: Command): Command {
  return command
    .option("--artifacts <files...>", "files to send, as they are now")
    .option("--artifact-version <label>", "their version (default: the start of each one's hash)")
    .option("--notes <text>", "what to say with them");
}

export function workOf({ artifacts = [], artifactVersion: version, notes }: ArtifactFlags) {
  return { notes, artifacts: artifacts.map((path): ArtifactSource => ({ path, version })) };
}

/** Shows a run's log while this process works on it. */
export async function showingProgress(cli: Cli): Promise<FollowOptions> {
  const { formatLogLine } = await import("./views/log.ts");
  const since = Date.now();
  return {
    signal: cli.catchInterrupt(),
    onUpdate({ lines }) {
      for (const line of lines) {
        if (line.time >= since && (line.level !== "debug" || cli.flags.debug)) cli.say(formatLogLine(line));
      }
    },
  };
}

export function printFiles(cli: Cli, files: readonly string[]): void {
  cli.print({ files }, () => files.join("\n") || "There are no artifacts.");
}
