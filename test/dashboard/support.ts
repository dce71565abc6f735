import { chromium } from "playwright-core";
import { onTestFinished } from "vitest";
import { findChromium } from "../../scripts/browser.js";
import { until } from "../support/cli.ts";

/** `greenbranch dashboard` in a scenario, and a client of its API. */
export async function serve(project, { port = "0", launch = project.begin } = {}) {
  const process = launch("dashboard", "--port", port);
  // The background workers that its actions start end with their runs.
  onTestFinished(() => project.cli("stop"));
  const url = await until(() => new URL(/^.*(?=\n)/.exec(process.output.stdout)![0]));
  const token = url.searchParams.get("token")!;
  const ask = (path: string, init: RequestInit = {}) =>
    fetch(url.origin + path, {
      ...init,
      headers: { authorization: `Bearer ${token}`, ...(init.headers as object) },
    });
  return {
    ...process,
    url,
    token,
    ask,
    get: async (path: string) => (await ask(`/api${path}`)).json() as any,
    post: async (path: string, body = {}) =>
      (await ask(`/api${path}`, { method: "POST", body: JSON.stringify(body) })).json() as any,
  };
}

/** A page in Chromium, with every script error, breach of the security policy and request to another host. */
export async function browse(url: URL) {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium is not on PATH. `npm test` installs it.");
  const browser = await chromium.launch({
    executablePath,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(90_000);
  const failedRequests: string[] = [];
  page.on("requestfailed", (request) =>
    failedRequests.push(`${request.url()} ${request.failure()?.errorText}`),
  );
  // A timeout says only what the page did not show.
  onTestFinished(async ({ task }) => {
    if (task.result?.state !== "fail") return;
    console.error(page.url(), await page.locator("body").innerText(), failedRequests);
  });

  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) faults.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== url.origin) faults.push(request.url());
  });
  await page.goto(url.href);
  return { page, faults };
}
