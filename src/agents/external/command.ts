import type { Exchange } from "./exchange.ts";
import { type Ending, faultOfExit } from "./faults.ts";

/** The prompt goes to stdin, stdout is the reply, and exit code 0 means that the work is done. */
export async function runCommand({ program, recorder, prompt }: Exchange): Promise<Ending> {
  program.stdout.setEncoding("utf8").on("data", (text: string) => recorder.say(text));
  program.stdin.end(prompt(false));
  const result = await program.ended;
  return result.exitCode === 0 ? { outcome: "ok" } : faultOfExit(result, recorder.lastWords);
}
