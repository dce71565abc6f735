import type { CommandResult } from "../../workspace/types.ts";

export interface Tokens {
  readonly inputTokens: number;
  readonly cachedTokens: number;
  readonly outputTokens: number;
}

/** How one run of a program ended. */
export interface Ending {
  readonly outcome: "ok" | "rate-limit" | "unavailable" | "rejected" | "refusal" | "crashed" | "timeout";
  /** What it said of a failure. Not yet redacted. */
  readonly detail?: string;
  readonly tokens?: Tokens;
}

/** EX_TEMPFAIL of sysexits.h. */
const TRY_AGAIN_LATER = 75;
/** The shell's codes for a program that is missing or cannot be run. */
const NOT_RUNNABLE = [126, 127];
const LAST_LINES = 5;

/** A number that is no part of a longer one, nor a line in a stack trace. */
const status = (digits: string) => String.raw`(?<![\w.]|\w:)(${digits})(?![\w]|[.:]\d)`;

/** The first match decides. An empty account is often reported with the status of a rate limit. */
const SIGNS: readonly [Ending["outcome"], RegExp][] = [
  ["rejected", /insufficient_quota|credit balance|billing_error|enforced_spend_limit/i],
  [
    "rate-limit",
    new RegExp(
      String.raw`${status("429")}|rate[ _]?limit|too many requests|usage limit|resource.exhausted`,
      "i",
    ),
  ],
  [
    "rejected",
    new RegExp(
      `${status("40[123]")}|authentication|unauthori[sz]ed|(invalid|incorrect) (x-)?api.key|api key not valid`,
      "i",
    ),
  ],
  [
    "unavailable",
    new RegExp(
      `${status("50[0234]|529")}|overloaded|server_error|ECONN(RESET|REFUSED)|ENOTFOUND|fetch failed|stream disconnected`,
      "i",
    ),
  ],
];

/** Programs report their provider's faults in words, each in its own. Only words of failure come here. */
export function faultIn(detail: string): Ending {
  return { outcome: SIGNS.find(([, sign]) => sign.test(detail))?.[0] ?? "crashed", detail };
}

/** The ending of a program that exited, or was killed, without having done its work. */
export function faultOfExit({ exitCode, timedOut, output }: CommandResult, stdout = ""): Ending {
  if (timedOut) return { outcome: "timeout" };
  const words = [stdout, output]
    .flatMap((text) => text.split("\n").filter(tellsSomething).slice(-LAST_LINES))
    .join("\n");
  const detail = [exitCode === null ? "killed by a signal" : `exit code ${exitCode}`, words]
    .filter(Boolean)
    .join(": ");
  if (exitCode === TRY_AGAIN_LATER) return { outcome: "rate-limit", detail };
  if (exitCode !== null && NOT_RUNNABLE.includes(exitCode)) return { outcome: "rejected", detail };
  return { ...faultIn(words), detail };
}

function tellsSomething(line: string): boolean {
  return !/^\s*$|^\s+at /.test(line);
}
