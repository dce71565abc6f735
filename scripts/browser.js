import which from "which";

/** The browser that the dashboard's tests drive, or null. */
export function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  return names.map((name) => which.sync(name, { nothrow: true })).find(Boolean) ?? null;
}
