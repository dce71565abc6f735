import { type Command, InvalidArgumentError } from "commander";
import type { Leftover } from "../../client/clean/leftover.ts";
import type { Cli } from "../cli.ts";
import { table } from "../text.ts";

export function addClean(program: Command, cli: Cli): void {
  program
    .command("clean")
    .description("list idle checkouts, old runs and their branches; with --yes, remove them")
    .option("--yes", "remove what is listed")
    .option("--older-than <days>", "how long ago a run must have ended (default: 30)", days)
    .option("--force", "include work that is not in the base branch, and may exist nowhere else")
    .action(
      async ({ yes = false, force, olderThan }: { yes?: boolean; force?: boolean; olderThan?: number }) => {
        const { clean } = await import("../../client/clean/clean.ts");
        const items = await cli.reading((project) =>
          clean(project, { remove: yes, force, olderThanDays: olderThan }),
        );
        cli.print({ removed: yes, items }, () => describe(items, yes));
      },
    );
}

function days(text: string): number {
  const match = /^(\d+)d?$/.exec(text.trim());
  if (!match) throw new InvalidArgumentError("It must be a whole number of days, such as 7 or 0.");
  return Number(match[1]);
}

function describe(items: readonly Leftover[], removed: boolean): string {
  const going = items.filter(({ keptBecause }) => keptBecause === null);
  const kept = items.filter(({ keptBecause }) => keptBecause !== null);
  const section = (title: string, rows: readonly Leftover[]) =>
    rows.length > 0 &&
    `${title}\n${table(rows.map(({ kind, name, keptBecause }) => ["", kind, name, keptBecause ?? ""]))}`;
  return [
    section(removed ? "Removed:" : "Would remove:", going) || "Nothing to remove.",
    section("Kept:", kept),
    !removed && going.length > 0 && "To remove these, repeat the command with --yes.",
  ]
    .filter(Boolean)
    .join("\n\n");
}
