import type { GateSettings } from "../../src/config/settings.ts";
import { findWeakening } from "../../src/gates/weakening/findings.ts";
import { changesTo, type Edits } from "./imports-support.ts";

/** Findings for changes to a project with these files and gates. */
export function findingsIn(files: Edits, commands = ["npm test"]) {
  const change = changesTo(files);
  const settings: GateSettings = {
    directory: ".",
    remote: null,
    install: null,
    sandbox: false,
    gates: commands.map((command) => ({ name: command, command, timeoutMs: 1000 })),
    fix: null,
    coverage: null,
    redBase: "block",
  };
  return async (
    edits: Edits,
    {
      setUp,
      allowedPackages = [],
      directory = ".",
    }: { setUp?: Edits; allowedPackages?: string[]; directory?: string } = {},
  ) =>
    findWeakening({ ...(await change(edits, setUp)), settings: { ...settings, directory }, allowedPackages });
}

/** The text with each first string of a pair replaced by the second, which must change it. */
export function swap(text: string, ...pairs: string[]): string {
  const [from, to, ...rest] = pairs;
  if (from === undefined) return text;
  if (!text.includes(from)) throw new Error(`The sample lacks ${from}`);
  return swap(text.split(from).join(to), ...rest);
}
