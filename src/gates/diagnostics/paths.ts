import { posix } from "node:path";
import { unescape } from "node:querystring";

/**
 * Turns a path as a tool printed it into one relative to the repository, or null if it is not the project's.
 * Of several readings it takes the first that names a known file, or else the last.
 */
export type Locate = (...readings: (string | undefined)[]) => string | null;

const FOREIGN = /^(?:node:|<|\/|\.\.(?:\/|$))|(?:^|\/)(?:node_modules|site-packages|\.venv|\.yarn)\//;

/** Where a commit's files lie while its gates run. */
export class Layout {
  readonly root: string;
  readonly directory: string;
  readonly #files: ReadonlySet<string>;
  /** Every ending of a path, to its file; null where several files end alike. */
  #endings: Map<string, string | null> | undefined;

  constructor(place: { root: string; directory: string; files: readonly string[] }) {
    this.root = place.root;
    this.directory = place.directory;
    this.#files = new Set(place.files);
  }

  has(path: string): boolean {
    return this.#files.has(path);
  }

  /** For a tool that ran in `directory`, which is absolute or relative to the repository. */
  locator(directory = this.directory): Locate {
    const from = posix.resolve(this.root, directory);
    const relative = (path: string) => posix.relative(this.root, posix.resolve(from, path));
    return (...readings) => {
      const paths = readings.flatMap((path) => (path ? [withoutScheme(path)] : []));
      const known = paths.map(relative).find((path) => this.#files.has(path));
      const last = paths.at(-1);
      if (known !== undefined || last === undefined) return known ?? null;
      const path = relative(last);
      if (path === "" || FOREIGN.test(path) || last.startsWith("node:") || last.startsWith("<")) return null;
      // Some tools print paths from a folder that they never name.
      return this.#endingIn(posix.normalize(last)) ?? path;
    };
  }

  /** The text without this checkout's own place, which differs from one run to the next. */
  relativize(text: string): string {
    return text
      .replaceAll(`file://${encodeURI(this.root)}/`, "")
      .replaceAll(`${this.root}/`, "")
      .replaceAll(this.root, ".");
  }

  #endingIn(ending: string): string | null | undefined {
    this.#endings ??= endingsOf(this.#files);
    return this.#endings.get(ending);
  }
}

function withoutScheme(path: string): string {
  // Unlike fileURLToPath, unescape accepts whatever a test may print.
  return path.startsWith("file://") ? unescape(path.slice("file://".length)) : path;
}

function endingsOf(files: Iterable<string>): Map<string, string | null> {
  const endings = new Map<string, string | null>();
  for (const file of files) {
    let start = 0;
    do {
      const ending = file.slice(start);
      endings.set(ending, endings.has(ending) ? null : file);
      start = file.indexOf("/", start) + 1;
    } while (start > 0);
  }
  return endings;
}
