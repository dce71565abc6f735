/** What installs and test runners leave behind. It stays out of snapshots even if the project forgot to ignore it. */
export const NEVER_COMMITTED = [
  "node_modules",
  ".venv",
  "__pycache__",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".tox",
  ".nyc_output",
  "*.egg-info",
];

export const LOCK_FILES = [
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "bun.lock",
  "bun.lockb",
  "Cargo.lock",
  "uv.lock",
  "poetry.lock",
];

/** Ignore patterns for a project with these files. `target` is build output only beside a manifest that says so. */
export function neverCommitted(files: Iterable<string>): string[] {
  const manifest = /(?<=^|\/)(Cargo\.toml|pom\.xml)$/;
  const targets = [...files]
    .filter((path) => manifest.test(path))
    .map((path) => path.replace(manifest, "target"));
  return [...NEVER_COMMITTED, ...targets.map(exactPattern)];
}

/** An ignore pattern for this one path. */
export function exactPattern(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, "\\$&")}`;
}
