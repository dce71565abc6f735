import { describeAgentFact, ModelCall, ToolsRan } from "../agents/facts.ts";
import { type Fact, isFact } from "../core/facts.ts";
import { summarizeVerdict } from "../gates/report.ts";
import { Answered } from "../steps/approval.ts";
import { BaseJudged, Designed, Fixed, Judged, Rejected } from "../steps/facts.ts";
import { firstLine } from "./first-line.ts";
import type { Entry } from "./reader.ts";

export interface LogLine {
  readonly time: number;
  /** A terminal shows `debug` lines only when asked. */
  readonly level: "debug" | "info" | "warn";
  readonly msg: string;
  readonly step: string;
  /** The journal and the position in it that the line tells of. */
  readonly journal: string;
  readonly seq: number;
  readonly call?: ModelCall;
}

type Told = Pick<LogLine, "level" | "msg" | "call">;

const debug = (msg: string): Told => ({ level: "debug", msg });
const info = (msg: string): Told => ({ level: "info", msg });
const warn = (msg: string): Told => ({ level: "warn", msg });

/** The log is a view of the journal: at most one line for each event. */
export function logLineOf(entry: Entry): LogLine | undefined {
  const { event, step, journal, seq } = entry;
  const told = tell(entry);
  return told && { time: event.at, step, journal, seq, ...told };
}

function tell({ event, branch, takenOver }: Entry): Told | undefined {
  const isBranch = branch !== undefined;
  switch (event.type) {
    case "fact":
      return tellFact(event);
    case "step.entered":
      return info("started");
    case "step.completed":
      return debug(`ended as ${event.outcome}`);
    case "step.claimed":
      return takenOver ? warn(`taken over by worker ${event.worker}`) : undefined;
    case "step.waiting":
      return (event.until === undefined && !event.needs ? debug : info)(firstLine(event.why));
    case "step.refused":
      return warn(event.why);
    case "step.errored":
      return warn(`will be tried again after: ${event.message}`);
    case "step.released":
      return info("handed back");
    case "signal":
      return isFact(event, Answered)
        ? info(`${event.by} ${event.data.approved ? "approved" : "rejected"} "${event.data.step}"`)
        : info(`${event.name} from ${event.by}`);
    case "run.paused":
    case "run.resumed":
    case "run.retried":
      return isBranch ? undefined : info(`${event.type.slice("run.".length)} by ${event.by}`);
    case "run.ended":
      if (isBranch) return undefined;
      return event.reason
        ? warn(`${event.status} (${event.reason.code}): ${firstLine(event.reason.message)}`)
        : info(event.status);
    default:
      return undefined;
  }
}

function tellFact(fact: Fact): Told | undefined {
  if (isFact(fact, ModelCall)) return { ...debug("API call"), call: fact.data };
  if (isFact(fact, Designed)) {
    return info(
      `${firstLine(fact.data.markdown).replace(/^# /, "")}, confidence ${Math.round(fact.data.confidence * 100)}%`,
    );
  }
  if (isFact(fact, BaseJudged))
    return info([`the base is ${fact.data.status}.`, ...fact.data.notes].join(" "));
  if (isFact(fact, Judged))
    return info(`iteration ${fact.data.iteration}: ${summarizeVerdict(fact.data.verdict)}`);
  if (isFact(fact, Fixed))
    return info(`the project's fixer changed ${fact.data.changed ? "files" : "nothing"}`);
  if (isFact(fact, Rejected)) return info(`sent back by ${fact.data.by}: ${firstLine(fact.data.notes)}`);
  const line = describeAgentFact(fact);
  return line === undefined ? undefined : (isFact(fact, ToolsRan) ? debug : warn)(line);
}
