import type { Gate } from "../config/settings.ts";
import type { Change } from "./change.ts";
import { classify, statedCause, type Classification } from "./classify.ts";
import { signOf, type Sign } from "./environment.ts";
import { failedInstall, gatesFor, runGate, withSite, type GateRun, type Site } from "./run.ts";
import { uninstalledSign } from "./uninstalled.ts";
import type { Baseline } from "./verdict.ts";

/** A change under judgement. */
export interface Trial extends Site {
  readonly baseline: Baseline;
  readonly change: Change;
}

const MAX_FILES_READ = 20;

/** With no change to suspect, a sign of the environment is believed. */
export async function blameOnBase(site: Site, run: GateRun): Promise<Classification> {
  const sign = await anySign(site, run);
  return sign ? environment(sign) : classify(run);
}

/**
 * Output alone cannot tell a broken machine from code that prints the same words, or that really does hang or
 * run out of memory. So a sign of the environment is put to the test: the same gate runs on the base, now.
 * So is a failure that the change does not explain, as a machine can break in words that no rule knows.
 */
export async function blame(
  trial: Trial,
  gate: Gate,
  run: GateRun,
  { firstFailure, unexplained }: { firstFailure: boolean; unexplained: boolean },
): Promise<Classification> {
  const uninstalled = await uninstalledSign(trial, run);
  if (uninstalled && !trial.settings.install) return environment(uninstalled);
  const sign = uninstalled ?? signOf(run);
  if (!sign && !(firstFailure && unexplained && wasSteadilyGreen(trial, gate))) return classify(run);

  // A failed build leaves later gates without their programs, so only the first failure can be taken as read.
  if (sign && firstFailure && isBeyondChange(trial, run, sign)) return environment(sign);
  const onBase = await signOnBaseNow(trial, gate);
  if (onBase) return environment(onBase);
  const own = classify(run);
  if (!sign) return own;
  return {
    class: own.class,
    note: own.note ?? "The base does not fail like this here, so the change is the cause.",
  };
}

export function blameInstall(change: Change, run: GateRun): Classification {
  const sign = signOf(run);
  const suspect = change.touchesManifest || run.problems.length > 0 || change.isNamedIn(run.lines);
  const ownWords = sign?.subject ?? sign?.words;
  if (sign && !(suspect && ownWords !== undefined && change.mentions(ownWords))) return environment(sign);
  if (!suspect)
    return environment({ note: "The install failed, though the change touches nothing that it uses." });
  return { class: run.problems.length > 0 ? classify(run).class : "tactical" };
}

/** Whether the failure is what one would expect of this change, so that running it again is a waste. */
export async function changeExplains({ workspace, commit, change }: Trial, run: GateRun): Promise<boolean> {
  if (run.timedOut) return true;
  if (signOf(run)) return false;
  if (run.problems.length === 0) return statedCause(run) !== undefined || change.isNamedIn(run.lines);
  // Linters and compilers give the same answer twice.
  if (run.problems.some(({ test, file }) => test === undefined || change.touches(file))) return true;

  const files = [...new Set(run.problems.flatMap(({ file }) => file ?? []))].slice(0, MAX_FILES_READ);
  for (const file of files) {
    if (change.isImportedBy((await workspace.repository.readFile(commit, file)) ?? "")) return true;
  }
  return false;
}

/** A program, script or port that the change has nothing to do with. */
function isBeyondChange({ change, settings }: Trial, run: GateRun, { subject, words }: Sign): boolean {
  if (subject === undefined || words === undefined || change.touchesManifest) return false;
  if (change.mentions(subject) || change.mentions(words) || change.isNamedIn(run.lines)) return false;
  // Only a port is anyone else's to take, and only where the gates share the machine's network.
  if (/^\d+$/.test(subject)) return settings.sandbox === false || settings.sandbox.network;
  // Once tests have run, the words may be a test's rather than the shell's.
  return run.problems.length === 0 && run.testCount === undefined;
}

function signOnBaseNow(trial: Trial, gate: Gate): Promise<Sign | undefined> {
  const { settings, baseline } = trial;
  return withSite(trial, { commit: baseline.commit, base: baseline.commit }, async (site) => {
    const install = await failedInstall(site);
    if (install) return signOf(install) ?? { note: "The install fails on the base too." };
    // The gate may need what earlier ones build.
    for (const earlier of gatesFor(settings, baseline)) {
      if (earlier.name === gate.name) break;
      await runGate(site, earlier);
    }
    const run = await runGate(site, gate);
    if (!run.failed) return undefined;
    const note =
      "It passed on the base before and fails there now, so something outside the repository has changed.";
    return (await anySign(site, run)) ?? (wasSteadilyGreen(trial, gate) ? { note } : undefined);
  });
}

function wasSteadilyGreen({ baseline }: Trial, gate: Gate): boolean {
  return baseline.gates.some(({ name, passed, flaky }) => name === gate.name && passed && !flaky);
}

async function anySign(site: Site, run: GateRun): Promise<Sign | undefined> {
  return (await uninstalledSign(site, run)) ?? signOf(run);
}

function environment({ note }: Sign): Classification {
  return { class: "environment", note };
}
