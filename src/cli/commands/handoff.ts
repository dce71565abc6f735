import { type Command, InvalidArgumentError } from "commander";
import type { HandoffRequest } from "../../client/collaboration/handoff-input.ts";
import type { HandoffView } from "../../client/collaboration/handoff-view.ts";
import type { Handoffs } from "../../client/handoffs.ts";
import { type Cli, exitCodes } from "../cli.ts";
import { type ArtifactFlags, printFiles, showingProgress, withArtifacts, workOf } from "../collaboration.ts";

interface CreateFlags extends Omit<HandoffRequest, "artifacts" | "checks">, ArtifactFlags {
  readonly gate?: string[];
  readonly command?: string[];
  readonly coverage?: number;
  readonly run?: boolean;
}

type ActFlags = ArtifactFlags & { readonly agent: string };

const views = () => import("../views/collaboration.ts");

export function addHandoff(program: Command, cli: Cli): void {
  const handoff = program.command("handoff").description("pass work from one agent or person to another");
  const act = (name: string, description: string) =>
    handoff
      .command(`${name} <id>`)
      .description(description)
      .requiredOption("--agent <name>", "who is acting");

  withArtifacts(handoff.command("create"))
    .description("offer work; this calls no model")
    .requiredOption("--from <name>", "the sender")
    .requiredOption("--to <name>", "the receiver: an agent of the config, or a person")
    .option("--requirements <texts...>", "what to do")
    .option("--criteria <texts...>", "acceptance criteria, for the receiver to judge")
    .option("--creates <files...>", "files that must be among the deliverables")
    .option("--gate <names...>", "check that these gates of the project pass")
    .option("--command <commands...>", "check that these commands succeed")
    .option("--coverage <percent>", "check that tests run this much of the changed lines", percent)
    .option("--check-first", "check what is sent, instead of what comes back")
    .option("--fallback <name>", "who gets work that fails its checks (default: whoever did it)")
    .option("--context <key=value...>", "anything else that the receiver should know", addPair)
    .option("--priority <level>", "low, normal, high or urgent")
    .option("--deadline <date>", "such as 2030-01-15")
    .option("--manual", "keep workers off it, even if it is for a configured agent")
    .option("--run", "have the configured agent carry it out now")
    .action((flags: CreateFlags) =>
      show(cli, "running", async (handoffs) => {
        const { gate: gates, command: commands, coverage, run, artifactVersion: _, ...terms } = flags;
        const made = await handoffs.create({
          ...terms,
          ...workOf(flags),
          checks: { gates, commands, coverage },
        });
        if (run) return carryOut(cli, handoffs, made.id);
        // With --check-first, what was sent may have come straight back.
        if (made.reasons.length > 0) cli.exitCode = exitCodes.failed;
        return made;
      }),
    );

  act("accept", "take on a handoff").action((id: string, { agent }: ActFlags) =>
    show(cli, "running", (handoffs) => handoffs.accept(id, agent)),
  );

  withArtifacts(act("complete", "deliver a handoff, and run its checks")).action(
    (id: string, flags: ActFlags) =>
      show(cli, "running", async (handoffs) => {
        const after = await handoffs.complete(id, flags.agent, workOf(flags));
        if (after.reasons.length > 0) cli.exitCode = exitCodes.failed;
        return after;
      }),
  );

  act("reject", "turn a handoff down")
    .option("--notes <text>", "why")
    .action((id: string, { agent, notes }: ActFlags) =>
      show(cli, "running", (handoffs) => handoffs.reject(id, agent, { notes })),
    );

  handoff
    .command("run <id>")
    .description("have a handoff's configured agent carry it out here")
    .action((id: string) => show(cli, "running", (handoffs) => carryOut(cli, handoffs, id)));

  handoff
    .command("wait <ids...>")
    .description("wait until all of these are over; fails if one was rejected")
    .action(async (ids: string[]) => {
      const over = await using(cli, "reading", (handoffs) => handoffs.join(ids));
      if (over.some(({ status }) => status === "rejected")) cli.exitCode = exitCodes.failed;
      await showAll(cli, over);
    });

  handoff
    .command("status [id]")
    .description("list handoffs, or show one")
    .option("--agent <name>", "only those that this agent takes part in")
    .action(async (id: string | undefined, flags: { agent?: string }) =>
      id === undefined
        ? showAll(cli, await using(cli, "reading", (handoffs) => handoffs.list(flags)))
        : show(cli, "reading", (handoffs) => handoffs.get(id)),
    );

  handoff
    .command("files <id>")
    .description("write out the artifacts of a handoff, or of the run of a sequence")
    .requiredOption("--out <folder>", "where to write them")
    .option("--sent", "only what was sent, without the deliverables")
    .action(async (id: string, flags: { out: string; sent?: boolean }) =>
      printFiles(cli, await using(cli, "reading", (handoffs) => handoffs.save(id, flags.out, flags))),
    );

  handoff
    .command("metrics")
    .description("count handoffs, their events and their agents")
    .action(async () => {
      const metrics = await using(cli, "reading", (handoffs) => handoffs.metrics());
      cli.print(metrics, () => JSON.stringify(metrics, null, 2));
    });
}

async function using<Value>(
  cli: Cli,
  how: "reading" | "running",
  use: (handoffs: Handoffs) => Promise<Value>,
) {
  const { Handoffs } = await import("../../client/handoffs.ts");
  return cli[how]((project) => use(new Handoffs(project, { background: true })));
}

async function show(cli: Cli, how: "reading" | "running", use: (handoffs: Handoffs) => Promise<HandoffView>) {
  const [handoff, { describeHandoff }] = await Promise.all([using(cli, how, use), views()]);
  cli.print(handoff, () => describeHandoff(handoff));
}

async function showAll(cli: Cli, handoffs: readonly HandoffView[]): Promise<void> {
  const { listHandoffs } = await views();
  cli.print(handoffs, () => listHandoffs(handoffs));
}

async function carryOut(cli: Cli, handoffs: Handoffs, id: string): Promise<HandoffView> {
  const after = await handoffs.run(id, await showingProgress(cli));
  if (after.waitsFor) cli.exitCode = cli.interrupted ? exitCodes.interrupted : exitCodes.blocked;
  if (after.status === "rejected") cli.exitCode = exitCodes.failed;
  return after;
}

function percent(text: string): number {
  const figure = Number(/^(\d+(?:\.\d+)?) ?%?$/.exec(text.trim())?.[1]);
  if (!(figure <= 100)) throw new InvalidArgumentError("It must be a percentage, such as 85.");
  return figure;
}

function addPair(text: string, earlier?: Record<string, string>): Record<string, string> {
  const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!key) throw new InvalidArgumentError("It must be key=value, such as sprint=23.");
  return { ...earlier, [key]: value };
}
