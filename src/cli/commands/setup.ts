import type { Command } from "commander";
import { type Cli, exitCodes } from "../cli.ts";
import { table } from "../text.ts";

export function addSetup(program: Command, cli: Cli): void {
  program
    .command("init")
    .description("detect the gates and agents, and write a commented greenbranch.yaml")
    .action(async () => {
      const { initConfig } = await import("../../client/init.ts");
      const { path, settings, notes } = await initConfig(await cli.place());
      for (const note of notes) cli.note(note);
      const gates = table(settings.gates.map(({ name, command }) => [`  ${name}`, command]));
      cli.print(
        { path, settings },
        () => `Wrote ${path}, with these gates:\n${gates}\n\nNext: greenbranch check`,
      );
    });

  program
    .command("doctor")
    .description("check git, Redis, the sandbox, keys and agents, config and plan")
    .option("--fix", "install missing system programs")
    .option("--system", "check only the programs and the sandbox")
    .action(async ({ fix, system }: { fix?: boolean; system?: boolean }) => {
      const { examineAll, examineSystem, missingPrograms } = await import("../../client/doctor.ts");
      if (fix) {
        const { installSystemPrograms } = await import("../system-packages.ts");
        await installSystemPrograms(await missingPrograms(cli.env), cli);
      }
      const checks = await (system ? examineSystem(cli) : examineAll(cli));
      const ok = checks.every((check) => check.ok);
      cli.print({ ok, checks }, () =>
        table(
          checks.flatMap((check) =>
            check.detail
              .split("\n")
              .map((line, index) =>
                index > 0 ? ["", "", line] : [check.ok ? "ok" : "FAIL", check.name, line],
              ),
          ),
        ),
      );
      if (!ok) cli.exitCode = exitCodes.usage;
    });
}
