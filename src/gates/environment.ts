import { statedCause, thrownText } from "./classify.ts";
import type { GateRun } from "./run.ts";

/** Output that points at the machine rather than the code. Code can print anything, so it is only a sign. */
export interface Sign {
  /** The cause and the fix, for a person. */
  readonly note: string;
  /** The words that gave it away. */
  readonly words?: string;
  /** The program, script or port that is missing or taken. */
  readonly subject?: string;
}

const MISSING_PROGRAM = "Install it, or add it to the project's dependencies.";

/** What a pattern captures is the sign's subject. */
const SIGNS: readonly (readonly [pattern: RegExp, advice: string])[] = [
  [
    /^(?:\S*sh|\S+\.sh): (?:(?:line )?\d+: )?(\S+): (?:(?:command )?not found|Permission denied)$/,
    MISSING_PROGRAM,
  ],
  [/env: ['‘]?([\w.-]+)['’]?: No such file or directory$/, MISSING_PROGRAM],
  [
    /^error: no such command: `([\w-]+)`|^error: '([\w-]+)' is not installed for the toolchain/,
    MISSING_PROGRAM,
  ],
  [/^error: linker `(\S+)` not found|^error: Failed to spawn: `(\S+)`/, MISSING_PROGRAM],
  [/No module named '?(\w+)'?$/, "Install it, or correct `install` in greenbranch.yaml."],
  [
    /Missing script: "?([\w:.-]+)|(?:Command|Script not found|find a script named) "([\w:.-]+)"(?: not found|\.?$)/,
    "Add the script, or correct `gates` in greenbranch.yaml.",
  ],
  [/EADDRINUSE(?:.{0,80}:(\d{2,5})\b)?|Address already in use/, "Stop the program that holds the port."],
  [/\bENOSPC\b|No space left on device|\bEDQUOT\b|Disk quota exceeded/, "Free some disk space."],
  [
    /\bE[MN]FILE\b|Too many open files|\bENOMEM\b|Cannot allocate memory/,
    "The machine has run out of resources.",
  ],
  [/JavaScript heap out of memory|^Killed$/, "Give the command more memory."],
  [
    /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|ECONNREFUSED|ECONNRESET|ETIMEDOUT)\b|Could(?: not|n't) resolve host|failure in name resolution|Name or service not known|Network is unreachable|Connection refused|dial tcp|ERR_PNPM_META_FETCH_FAIL|ConnectionRefused/,
    "A host could not be reached. Installs have a network; gates have one only with `sandbox.network`.",
  ],
  [
    /code E(?:40[137]|429|5\d\d)$|ERR_PNPM_FETCH_(?:40[137]|429|5\d\d)|SELF_SIGNED_CERT|UNABLE_TO_(?:GET_ISSUER|VERIFY_LEAF)|CERT_HAS_EXPIRED/,
    "Check the registry and its credentials.",
  ],
  [
    /\b(?:EROFS|EACCES)\b|Read-only file system|^bwrap: /,
    "Gates may write only to the checkout and the temporary folder.",
  ],
  [
    /Executable doesn't exist at|Could not find (?:Chrome|a working container runtime)|Cannot connect to the Docker daemon|error while loading shared libraries|NODE_MODULE_VERSION \d|ERR_PNPM_UNSUPPORTED_ENGINE|code EBADENGINE/,
    "Something that the project needs is missing, of the wrong version, or outside `sandbox.read`.",
  ],
];

const MISSING_PACKAGE =
  /(?:Cannot find (?:module|package|dependency)|Failed to (?:resolve import|load url)|Could not resolve|Can't resolve|couldn't find the plugin) ["']?((?:@[\w.-]+\/)?\w[\w.-]*)(?:["' ]|$)/;

export function signOf(run: GateRun): Sign | undefined {
  if (run.timedOut) return { note: "It did not finish in time. Raise its timeout if it needs longer." };
  const evidence = evidenceOf(run);
  for (const [pattern, advice] of SIGNS) {
    for (const line of evidence) {
      const [words, ...captured] = pattern.exec(line) ?? [];
      if (words !== undefined)
        return { note: `${line.trim()}\n${advice}`, words, subject: captured.find(Boolean) };
    }
  }
  const killed = run.exitCode === null || run.exitCode === 137;
  if (killed) return { note: "It was killed, perhaps for lack of memory." };
  const unstarted = run.exitCode === 126 || run.exitCode === 127;
  return unstarted ? { note: `A program could not be started. ${MISSING_PROGRAM}` } : undefined;
}

/** The packages that a tool could not find. It says the same of an invented one and an uninstalled one. */
export function unfoundPackages(run: GateRun): string[] {
  return [...new Set(evidenceOf(run).flatMap((line) => MISSING_PACKAGE.exec(line)?.[1] ?? []))];
}

/** Where a tool has said what failed, whatever else was printed is only a test's chatter. */
function evidenceOf(run: GateRun): readonly string[] {
  if (run.problems.length > 0) return run.problems.flatMap((problem) => thrownText(problem).split("\n"));
  return statedCause(run) === undefined ? run.lines : [];
}
