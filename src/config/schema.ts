import { posix } from "node:path";
import { distance } from "fastest-levenshtein";
import { z } from "zod";
import { committeeSchema } from "./committee.ts";
import { OWN_SECRETS } from "./keys.ts";
import { PRESET_NAMES } from "./presets.ts";
import { reviewsSchema } from "./reviews.ts";
import { webhookSchema } from "./webhook.ts";

export const PROVIDERS = ["anthropic", "google", "openai", "openai-compatible"] as const;
export const ROLES = ["architect", "executor"] as const;
export const MODEL = new RegExp(`^(${PROVIDERS.join("|")})/(\\S+)$`);

const MODEL_HELP = `must be provider/name, where the provider is one of ${PROVIDERS.join(", ")}`;
const AGENT_KINDS = ["model", "acp", "command"];
const DURATION = /^(\d+(?:\.\d+)?) ?([smh])$/;
/** The verdict lists these checks among the gates. */
const RESERVED_GATES = ["install", "imports", "coverage", "rewrite"];

const text = z.string().trim().min(1, "must not be empty");
const command = text.describe("A shell command.");
const dollars = z.number().positive();
const rate = z.number().nonnegative();
const variable = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not its value");

const innerPath = text
  .overwrite((path) => posix.normalize(path.replaceAll("\\", "/")).replace(/(?<=.)\/$/, ""))
  .refine((path) => !/^(\/|~|[a-z]:)/i.test(path), "must be a relative path inside the repository");

function leavesFolder(path: string): boolean {
  return path.split("/")[0] === "..";
}

function isPlainUrl(value: string): boolean {
  if (!URL.canParse(value)) return true;
  const { username, password, search, hash } = new URL(value);
  return username + password + search + hash === "";
}

const model = z.string().regex(MODEL, MODEL_HELP).describe("provider/name, such as google/gemini-3.8-flash.");

const modelOptions = z.strictObject({
  model,
  baseUrl: z
    .url({ protocol: /^https?$/, error: "must be an http:// or https:// URL" })
    .refine(
      isPlainUrl,
      "must not hold credentials or a query, since runs store it. Put the key in a variable and name that in apiKeyEnv",
    )
    .optional()
    .describe("The endpoint, in place of the provider's own. Required for openai-compatible."),
  apiKeyEnv: variable
    .refine(
      (name) => !/^AIza|^(sk|gsk|hf)_[a-z\d]/.test(name),
      "must be the name of an environment variable, not its value",
    )
    .optional()
    .describe("The variable that holds the key, where it is not the provider's usual one."),
  price: z
    .strictObject({ input: rate, output: rate, cachedInput: rate.optional(), cacheWrite: rate.optional() })
    .optional()
    .describe("Dollars per million tokens, in place of the bundled price list."),
  maxOutputTokens: z.int().positive().optional().describe("The longest reply to ask for."),
});

const fallback = z.union([text.describe("provider/name, or another agent's name."), modelOptions]);

const timeout = z
  .string("must have a unit, such as 90s, 10m or 1h")
  .regex(DURATION, { error: "must be a duration such as 90s, 10m or 1h", abort: true })
  .refine((value) => durationMs(value) >= 1000 && durationMs(value) <= 86_400_000, "must be from 1s to 24h");

export function durationMs(duration: string): number {
  const [, amount, unit] = DURATION.exec(duration) ?? [];
  return Math.round(Number(amount) * (unit === "h" ? 3_600_000 : unit === "m" ? 60_000 : 1000));
}

const homeFile = text
  .regex(/^~\/[^/]/, "must be a file in your home folder, such as ~/.my-agent/token")
  .overwrite((path) => posix.normalize(path.slice("~/".length)))
  .refine((path) => !leavesFolder(path), "must stay inside your home folder");

const externalOptions = z.strictObject({
  acp: text.describe(
    `A command that speaks the Agent Client Protocol, or one of ${PRESET_NAMES.join(", ")}.`,
  ),
  command: text.describe("Any program. It gets the prompt on stdin, in the checkout."),
  env: z
    .array(variable.refine((name) => !OWN_SECRETS.includes(name), "is never given to an agent"))
    .describe("The environment variables that the program is given."),
  login: z.array(homeFile).describe("Files in your home folder that the program gets a copy of."),
  timeout: timeout.describe("How long the program may work in one step. Default: 30m."),
});

const agentOptions = modelOptions
  .extend({
    fallback: z
      .union([z.array(fallback), ...fallback.options])
      .describe("Models to turn to, in order, when this one is unavailable."),
    ...externalOptions.shape,
  })
  .partial()
  .superRefine((entry, context) => {
    const refuse = (key: string, message: string) =>
      context.addIssue({ code: "custom", path: [key], message });
    const kind = AGENT_KINDS.find((key) => key in entry);
    if (!kind) return refuse("model", "is missing. An agent needs one of model, acp and command");
    const fits = (key: string) =>
      key === kind || (!AGENT_KINDS.includes(key) && key in externalOptions.shape === (kind !== "model"));
    for (const key of Object.keys(entry)) if (!fits(key)) refuse(key, `does not go with ${kind}`);
  });

const agent = z.union([
  z
    .string()
    .regex(
      new RegExp(`${MODEL.source}|^(${PRESET_NAMES.join("|")})$`),
      `${MODEL_HELP}, or else one of ${PRESET_NAMES.join(", ")}`,
    )
    .describe("provider/name, such as google/gemini-3.8-flash, or a coding CLI's preset."),
  agentOptions,
]);

/** An agent may have any name, but a slip in a role's would hand that role to a default, paid model. */
function refuseMisspeltRoles(agents: object, context: z.RefinementCtx): void {
  for (const key of Object.keys(agents).filter((each) => /^[a-z]+$/i.test(each))) {
    const meant = ROLES.find((role) => !(role in agents) && distance(key.toLowerCase(), role) <= 2);
    if (meant)
      context.addIssue({ code: "custom", path: [key], message: `is no role. Did you mean "${meant}"?` });
  }
}

const gate = z.union([
  command,
  z.strictObject({ command, timeout: timeout.optional().describe("Such as 90s, 10m or 1h. Default: 20m.") }),
]);

const name = z.string().regex(/^\p{L}[\p{L}\p{N} _.:-]*$/u, "must be a plain name that starts with a letter");
const gateName = name.refine(
  (value) => !RESERVED_GATES.includes(value),
  "is the name of a built-in check. Give this gate another name",
);
const off = z.literal(false);

export const configSchema = z
  .strictObject({
    plan: text.describe("The file or folder that holds the tasks."),
    base: text.describe("The branch that runs start from. Default: the repository's default branch."),
    directory: innerPath
      .refine((path) => !leavesFolder(path), "must stay inside the repository")
      .describe("The sub-project whose gates run. Default: the repository's root."),
    project: text.describe("The project's name in Redis. Default: derived from the repository."),
    remote: text
      .refine(
        (remote) =>
          !remote.startsWith("-") &&
          (!/^https?:/i.test(remote) || (URL.canParse(remote) && isPlainUrl(remote))),
        "must be the name of a git remote, or a URL without credentials",
      )
      .describe("The git remote where workers on other machines exchange commits."),
    agents: z
      .record(name, agent)
      .superRefine(refuseMisspeltRoles)
      .describe("Agents by role. The feature workflow uses architect and executor."),
    install: z
      .union([command, off])
      .describe("Installs the dependencies; false for none. Default: detected."),
    fix: z.union([command, off]).describe("Mends trivial failures; false for none. Default: detected."),
    gates: z
      .record(gateName, gate)
      .describe("Commands that must succeed, by name, in order. They replace the detected ones."),
    coverage: z
      .union([
        z.strictObject({
          report: innerPath
            .optional()
            .describe(
              "The lcov, Istanbul JSON, Cobertura or Go coverage file that a gate writes, relative to directory.",
            ),
          min: z.number().min(0).max(100).optional().describe("Percent of changed lines. Default: 80."),
        }),
        off,
      ])
      .describe("Coverage of changed lines; false turns it off. Default: detected."),
    redBase: z
      .enum(["block", "fix", "tolerate"])
      .describe("What to do when gates fail before any change. Default: block."),
    preflight: z.array(command).describe("Commands that must succeed before a run starts."),
    limits: z
      .strictObject({
        maxCostUsd: dollars.describe("Dollars for one run. Default: 10."),
        maxPilotCostUsd: dollars.describe("Dollars for a whole pilot. Default: 50."),
        maxIterations: z.int().positive().describe("Default: 3, 5 or 7 by the design's complexity."),
      })
      .partial()
      .describe("Where a run stops."),
    sandbox: z
      .union([
        z
          .strictObject({
            network: z.boolean().describe("Lets gates and agents' commands use the network. Default: false."),
            read: z.array(text).describe("More paths that commands may read."),
            hide: z
              .array(text)
              .describe("Paths that commands may not read, even inside a folder that they may."),
            env: z.array(variable).describe("More environment variables that commands may see."),
          })
          .partial(),
        z.boolean(),
      ])
      .describe("What commands may reach; false runs them unconfined."),
    env: z.array(variable).describe("Like sandbox.env, but it also holds with sandbox: false."),
    reviews: reviewsSchema,
    committee: committeeSchema,
    webhook: webhookSchema,
    workflows: z.array(text).describe("Modules that export your own workflows."),
  })
  .partial()
  .refine(
    ({ directory = ".", coverage }) =>
      !coverage || !leavesFolder(posix.join(directory, coverage.report ?? ".")),
    { path: ["coverage", "report"], error: "must stay inside the repository" },
  )
  .meta({ title: "greenbranch.yaml" });

export type Config = z.infer<typeof configSchema>;
