import type { Stakeholder } from "../../plans/task.ts";

const HEDGE =
  /\b(would you (perhaps|kindly|mind|consider|be (able|open))|could you (perhaps|possibly|kindly)|(if|when) you (have|get) (a|the) (chance|moment|time)|if possible|(was|am) wondering|kindly|perhaps|no rush|it would be (great|nice|lovely))\b/i;
const CORPORATE =
  /\b(synerg\w+|leverag\w+|circle back|best-in-class|holistic|going forward|move the needle)\b/i;
const JARGON =
  /\b(p\d\d|latency|throughput|endpoints?|cluster|shard\w*|eviction|ttl|heap|memory allocation|connection pool|sql|idempoten\w+|kubernetes|cache hit\w*)\b/i;
const BUSINESS_ROLE =
  /\b(cfo|ceo|financ\w+|account\w+|sales|marketing|legal|counsel|support|product|designer|hr)\b/i;
const TECHNICAL_ROLE = /\b(engineer\w*|developer|technical|security|architect|performance|cto|sre)\b/i;
const SPECIFIC = /\p{Nd}|\b(zero|two|three|four|five|ten|half|twice|dozen|hundred|thousand|million)\b/iu;
const FEELING =
  /[!?]|\b(need|must|never|can't|cannot|won't|don't|now|today|tomorrow|deadline|by (the )?(next|end)|(mon|tues|wednes|thurs|fri)day|block\w*|los[te]|losing|angry|furious|worried|tired|sick|stop|refuse|unacceptable|excited)\b/i;

/** The ways in which a message does not sound like a person in its role. Word lists: a first sieve, not a judge. */
export function voiceFaults({ role, requirement }: Pick<Stakeholder, "role" | "requirement">): string[] {
  const message = requirement.replaceAll("’", "'");
  const [hedge, corporate, jargon] = [HEDGE, CORPORATE, JARGON].map((words) => words.exec(message)?.[0]);
  const isLay = BUSINESS_ROLE.test(role) && !TECHNICAL_ROLE.test(role);
  return [
    hedge && `Too polite ("${hedge}"). Say what must happen.`,
    corporate && `Corporate filler ("${corporate}"). Use the words that a person would say aloud.`,
    isLay && jargon && `Too technical for this role ("${jargon}"). Speak of money, customers or dates.`,
    !SPECIFIC.test(message) && "Too vague. Give a complaint or a target with a figure.",
    !FEELING.test(message) && "Too neutral. Show the urgency or what is at stake.",
  ].filter((fault) => typeof fault === "string");
}
