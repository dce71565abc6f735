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
