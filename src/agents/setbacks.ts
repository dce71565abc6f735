import prettyMs from "pretty-ms";
import { identityOf, modelName } from "../config/agents.ts";
import type { ExternalAgent, ModelSettings } from "../config/settings.ts";
import type { StepContext } from "../core/context.ts";
import { block, type Halt, type Wait, wait } from "../core/results.ts";
import { ModelCall, Replied, SetBack, type Setback, Switched } from "./facts.ts";
import type { Patience } from "./patience.ts";
import type { Fault } from "./providers/faults.ts";
import { dataOf, since, sinceRetry } from "./transcript.ts";

/** Each broken stream is charged its worst case, so a long run of them would use up the budget for nothing. */
const MAX_BROKEN_CALLS = 6;
const DAY_MS = 86_400_000;

/** One of an agent's models: its own at slot 0, then its fallbacks. */
export interface Candidate {
  readonly slot: number;
  readonly model: ModelSettings | ExternalAgent;
  /** Where its limits apply. Candidates of one provider and place share them. */
  readonly place: string;
}

/** The model in use stays in use until it is away for long. Then the next one that is not takes over. */
export async function chooseModel<Choice extends Candidate>(
  context: StepContext,
  candidates: readonly Choice[],
  patience: Patience,
): Promise<Choice | Wait | Halt> {
  const current = dataOf(sinceRetry(context.facts), Switched).at(-1)?.slot ?? 0;
  const passedOver: Omit<Setback, "slot">[] = [];
  for (const candidate of [...candidates.slice(current), ...candidates.slice(0, current)]) {
    const setback = await setbackInForce(context, candidate, patience);
    if (!setback) {
      const [left] = passedOver;
      if (left)
        await context.record(
          Switched({ slot: candidate.slot, model: modelName(candidate.model), why: left.why }),
        );
      return candidate;
    }
    passedOver.push(setback);
    if (setback.pause?.long === false) break;
  }
  const why = passedOver.map((setback) => setback.why).join("; ");
  const ends = passedOver.flatMap(({ pause }) => (pause ? [pause.until] : []));
  if (ends.length > 0) return wait(why, { until: Math.min(...ends) });
  return block(
    "provider",
    `${why}. Mend that or name another model in greenbranch.yaml, then continue with --retry.`,
  );
}

async function setbackInForce(
  context: StepContext,
  candidate: Candidate,
  patience: Patience,
): Promise<Omit<Setback, "slot"> | undefined> {
  const now = Date.now();
  const own = dataOf(sinceRetry(context.facts), SetBack).findLast(({ slot }) => slot === candidate.slot);
  if (own && (!own.pause || own.pause.until > now)) return own;
  const shared = await Promise.all(
    Object.values(cooldownNames(candidate)).map((name) => context.cooldowns.get(name)),
  );
  const cooldown = shared.find((each) => each && each.until > now);
  if (!cooldown) return undefined;
  const ms = cooldown.until - now;
  return { why: cooldown.why, pause: { ms, until: cooldown.until, long: ms > patience.fallbackMs } };
}

/** Decides how long a model that has failed is left alone, and tells the other workers of a limit. */
export async function noteSetback(
  context: StepContext,
  candidate: Candidate,
  fault: Pick<Fault, "outcome" | "retryAfterMs">,
  why: string,
  patience: Patience,
): Promise<void> {
  const setback = { slot: candidate.slot, ...assess(context, candidate, fault, why, patience) };
  const names = cooldownNames(candidate);
  const share = (name: string, until: number) => context.cooldowns.extend(name, { until, why });
  if (setback.pause && fault.outcome === "daily-quota") {
    // Other runs look again sooner, so that a raised quota or a new key is noticed before midnight.
    await share(names.model, Math.min(setback.pause.until, Date.now() + patience.longestPauseMs));
  } else if (setback.pause && (fault.outcome === "rate-limit" || fault.retryAfterMs !== undefined)) {
    await share(names.provider, setback.pause.until);
  }
  await context.record(SetBack(setback));
}

function assess(
  context: StepContext,
  { slot, model }: Candidate,
  fault: Pick<Fault, "outcome" | "retryAfterMs">,
  why: string,
  { firstPauseMs, longestPauseMs, fallbackMs, giveUpMs }: Patience,
): Omit<Setback, "slot"> {
  if (fault.outcome === "spend-cap") return { why, pause: null };

  const streak = since(sinceRetry(context.facts), Replied);
  const broken = dataOf(streak, ModelCall).filter(
    (call) => call.model === identityOf(model).model && call.outcome === "unavailable" && call.costUsd > 0,
  );
  if (broken.length >= MAX_BROKEN_CALLS)
    return { why: `${why} (${broken.length} calls in a row)`, pause: null };

  // Pauses are summed, not timed, so a night with the laptop shut is not taken for a night of outage.
  const waited = dataOf(streak, SetBack)
    .filter((setback) => setback.slot === slot)
    .reduce((sum, { pause }) => sum + Math.min(pause?.ms ?? 0, longestPauseMs), 0);
  if (waited >= giveUpMs) return { why: `${why} (still so after ${prettyMs(waited)})`, pause: null };

  const now = Date.now();
  const stated = fault.outcome === "daily-quota" ? untilPacificMidnight(now) : fault.retryAfterMs;
  const backoff = Math.min(Math.max(firstPauseMs, waited), longestPauseMs);
  // A provider that keeps naming short delays is asked less and less often.
  const ms = Math.ceil(stated === undefined ? backoff : Math.min(Math.max(stated, backoff / 5), DAY_MS));
  const isOutage = fault.outcome === "unavailable" && waited >= firstPauseMs;
  const long = isOutage || fault.outcome === "daily-quota" || waited + ms > fallbackMs;
  return { why, pause: { ms, until: now + ms, long } };
}

function cooldownNames({ model, place }: Candidate): { provider: string; model: string } {
  return { provider: `${identityOf(model).provider} at ${place}`, model: `${modelName(model)} at ${place}` };
}

/** Google resets daily quotas at midnight in California, whatever delay the error names. */
function untilPacificMidnight(now: number): number {
  const time = new Date(now).toLocaleTimeString("en-GB", {
    timeZone: "America/Los_Angeles",
    hourCycle: "h23",
  });
  const seconds = time.split(":").reduce((total, field) => total * 60 + Number(field), 0);
  return DAY_MS - seconds * 1000;
}
