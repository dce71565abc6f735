import type { Gate } from "../config/settings.ts";
import { blameOnBase } from "./blame.ts";
import { signOf } from "./environment.ts";
import { FORMATS } from "./line-coverage/formats.ts";
import { clearReports, hasUsableReports } from "./line-coverage/report-file.ts";
import { failedCheck, failedResult, flakyResult, passedResult } from "./results.ts";
import { neverSettles, rewriteOf, rewritesAgain } from "./rewrite.ts";
import { failedInstall, runGate, withSite, type GateContext, type GateRun, type Site } from "./run.ts";
import { Readers } from "./side-by-side.ts";
import { failureKeys, whyIntolerable } from "./tolerance.ts";
import type { Baseline, GateResult } from "./verdict.ts";

export interface BaseRequest extends GateContext {
  readonly base: string;
}

interface Settled {
  readonly gate: Gate;
  readonly run: GateRun;
  readonly result: GateResult;
}

type CoverageChoice = Pick<Baseline, "coverage" | "notes">;

/** Installs and runs every gate on the base. */
export function runOnBase(request: BaseRequest): Promise<Baseline> {
  const { base, settings } = request;
  return withSite(request, { commit: base, base }, async (site) => {
    let choice: CoverageChoice = {
      coverage: settings.coverage ? (settings.coverage.variant ? "variant" : "gates") : "none",
      notes: [],
    };
    const faulty = (gates: GateResult[]): Baseline => ({
      commit: base,
      status: "environment",
      gates,
      ...choice,
    });

    const install = await failedInstall(site);
    if (install) {
      const note =
        signOf(install)?.note ?? "Make the install work on a clean checkout, or correct `install`.";
      return faulty([failedResult(install, { class: "environment", note })]);
    }
    await clearReports(site);

    const watched = await Readers.watch(site);
    const settled: Settled[] = [];
    const gates: GateResult[] = [];
    for (const gate of settings.gates) {
      const variant = settings.coverage?.variant;
      const tried = variant?.gate === gate.name ? await tryVariant(site, gate, variant.command) : undefined;
      const next = tried?.settled ?? (await settle(site, gate));
      choice = tried?.choice ?? choice;
      settled.push(next);
      gates.push(next.result);
      if (next.result.class === "environment") return faulty(gates);
      await watched.afterGate();
    }

    const green = gates.every((gate) => gate.passed);
    if (choice.coverage === "gates" && !(await hasUsableReports(site))) {
      const report = settings.coverage?.report;
      // Without a test there may be nothing to report yet.
      if (green && !gates.some((gate) => gate.testCount === 0)) {
        const note = `No gate writes ${report} as ${FORMATS} with the source files in it. Have one write it, or correct \`coverage\` in greenbranch.yaml.`;
        return faulty([...gates, failedCheck("coverage", { class: "environment", note }, [])]);
      }
      if (!green && settings.redBase === "tolerate")
        choice = unmeasured(`the failing gates do not write ${report}`);
    }

    const rewrite = await rewriteOf(site);
    if (rewrite.rewrittenTree !== undefined && (await rewritesAgain(site, rewrite))) {
      const note = neverSettles(rewrite.rewrittenPaths ?? []);
      return faulty([...gates, failedCheck("rewrite", { class: "environment", note }, [])]);
    }

    const readers = watched.worthMoving(gates);
    // Their checkout is filled now, while the architect is still at work.
    if (readers > 0) await withSite(request, { commit: base, base }, failedInstall);

    const { tolerable, notes } = await toleranceOf(site, settled);
    return {
      commit: base,
      status: green ? "green" : "red",
      gates,
      coverage: choice.coverage,
      ...(tolerable.length > 0 && { tolerable }),
      ...(readers > 0 && { readers }),
      notes: [...choice.notes, ...notes],
      ...rewrite,
    };
  });
}

/** Runs a gate, and once more if it fails: a red base stops every task, so it had better be true. */
async function settle(site: Site, gate: Gate): Promise<Settled> {
  const first = await runGate(site, gate);
  if (!first.failed) return { gate, run: first, result: passedResult(first) };
  const run = first.timedOut ? first : await runGate(site, gate);
  return {
    gate,
    run,
    result: run.failed ? failedResult(run, await blameOnBase(site, run)) : flakyResult(first, run),
  };
}

async function tryVariant(
  site: Site,
  gate: Gate,
  command: string,
): Promise<{ settled: Settled; choice: CoverageChoice }> {
  const variant = await settle(site, { ...gate, command });
  const reported = await hasUsableReports(site);
  const chosen = { settled: { ...variant, gate }, choice: { coverage: "variant" as const, notes: [] } };
  if (variant.result.passed && reported) return chosen;

  await clearReports(site);
  const plain = await settle(site, gate);
  // Where the gate is red either way the variant is not at fault, and will write its report once the gate is mended.
  const failsAlike =
    plain.run.failed &&
    plain.result.class === variant.result.class &&
    plain.run.problems.length === variant.run.problems.length;
  const awaitsTests = variant.result.passed && variant.result.testCount === 0;
  if (awaitsTests || (failsAlike && (reported || site.settings.redBase !== "tolerate"))) return chosen;
  if (await hasUsableReports(site)) return { settled: plain, choice: { coverage: "gates", notes: [] } };

  const outcome = variant.result.passed || failsAlike ? "writes no report on the source files" : "fails";
  return { settled: plain, choice: unmeasured(`on the base, \`${command}\` ${outcome}`) };
}

function unmeasured(why: string): CoverageChoice {
  return { coverage: "none", notes: [`Coverage of changed lines is not measured: ${why}.`] };
}

async function toleranceOf(site: Site, settled: readonly Settled[]) {
  const tolerable = [];
  const notes = [];
  const red = site.settings.redBase === "tolerate" ? settled.filter(({ run }) => run.failed) : [];
  for (const { gate, run } of red) {
    const why = await whyIntolerable(site, gate, run);
    if (why === undefined) tolerable.push({ gate: gate.name, keys: failureKeys(run) });
    else notes.push(`The ${gate.name} gate has to pass, as tolerating it could hide a new failure: ${why}.`);
  }
  return { tolerable, notes };
}
