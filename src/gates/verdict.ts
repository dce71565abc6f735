export type FailureClass = "trivial" | "tactical" | "strategic" | "environment";

export interface Diagnostic {
  /** Relative to the repository. */
  readonly file: string | null;
  readonly line: number | null;
  readonly code: string | null;
  readonly message: string;
}

export interface GateResult {
  readonly name: string;
  readonly passed: boolean;
  readonly exitCode: number | null;
  readonly durationMs: number;
  readonly diagnostics: readonly Diagnostic[];
  /** How many more diagnostics there were than a result holds. */
  readonly omitted?: number;
  /** Set when the gate failed. */
  readonly class?: FailureClass;
  /** The rules could not tell, so `class` is only a default. */
  readonly unclear?: boolean;
  /** What the diagnostics do not say, such as what is wrong with the machine. */
  readonly note?: string;
  /** The end of a failed gate's output. */
  readonly outputTail?: string;
  /** How many tests ran, where the tool says. */
  readonly testCount?: number;
  /** It failed, then passed on the same commit. */
  readonly flaky?: boolean;
  /** Failures that the base has too, under `redBase: tolerate`. */
  readonly tolerated?: readonly Diagnostic[];
}

export interface Coverage {
  /** Percent of the changed executable lines that ran; 100 when there are none. */
  readonly changedLines: number;
  readonly min: number;
  readonly uncovered: readonly { readonly file: string; readonly lines: readonly number[] }[];
}

/** A sign that the change weakens the gates rather than meets them. */
export interface Finding {
  /** Stays the same while the same weakening stays, so that an approval can name it. */
  readonly id: string;
  readonly kind:
    | "gate-config"
    | "test-deleted"
    | "test-skipped"
    | "test-unreadable"
    | "assertion-removed"
    | "suppression"
    | "fewer-tests";
  readonly file: string | null;
  readonly line: number | null;
  readonly message: string;
}

/** What the gates did to a commit's own files, if anything. A verdict that has one is never a pass. */
export interface Rewrite {
  /** The tree as they left it. */
  readonly rewrittenTree?: string;
  /** The first of the files that they changed. */
  readonly rewrittenPaths?: readonly string[];
}

/** The gates on the base commit. */
export interface Baseline extends Rewrite {
  readonly commit: string;
  readonly status: "green" | "red" | "environment";
  readonly gates: readonly GateResult[];
  /** How changes get their coverage report: from the gates as they are, from the variant, or not at all. */
  readonly coverage: "gates" | "variant" | "none";
  /** Under `redBase: tolerate`, a key for each failure of each red gate that can be tolerated. */
  readonly tolerable?: readonly { readonly gate: string; readonly keys: readonly string[] }[];
  /** How many of the first gates write no file, and so run beside the next. */
  readonly readers?: number;
  /** What the user should know, such as why coverage cannot be measured. */
  readonly notes: readonly string[];
}

export interface Verdict extends Rewrite {
  /** Every gate ran and passed on exactly this commit's tree, coverage is met, and there is no finding. */
  readonly passed: boolean;
  /** The worst class. Null for a pass. */
  readonly class: FailureClass | null;
  /** The rules could not tell, so `class` is only a default. */
  readonly unclear: boolean;
  /** In order, with `install`, `imports` and `coverage` among them when those fail. */
  readonly gates: readonly GateResult[];
  readonly coverage: Coverage | null;
  readonly findings: readonly Finding[];
}
