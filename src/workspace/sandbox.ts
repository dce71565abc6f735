import { statSync } from "node:fs";
import which from "which";
import { SetupError } from "../core/errors.ts";
import { isWithin, pathFolders, realLocation } from "./paths.ts";
import { bubblewrapArguments } from "./sandbox-bubblewrap.ts";
import type { Confinement, Rule } from "./sandbox-rules.ts";
import { seatbeltArguments } from "./sandbox-seatbelt.ts";

export const OPT_OUT = "To run the project's commands unconfined, set `sandbox: false` in greenbranch.yaml.";

const SYSTEM = [
  ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt", "/sys", "/snap", "/nix/store"],
  ["/var/lib/ca-certificates", "/var/cache/fontconfig", "/home/linuxbrew/.linuxbrew"],
  [
    "/System/Library",
    "/System/Cryptexes",
    "/Library",
    "/Applications",
    "/private/var/db",
    "/private/var/select",
  ],
].flat();

/** Readable to root, or commonly given a password. */
const SYSTEM_CREDENTIALS = [
  [
    "shadow",
    "shadow-",
    "gshadow",
    "gshadow-",
    "environment",
    "gitconfig",
    "ssh",
    "ssl/private",
    "pki/tls/private",
  ],
  ["letsencrypt", "redis", "valkey", "docker", "kubernetes", "apt/auth.conf", "apt/auth.conf.d"],
].flatMap((names) => names.map((name) => `/etc/${name}`));

/** The words to put before a command to confine it. */
export async function sandboxPrefix(confinement: Confinement, env: NodeJS.ProcessEnv): Promise<string[]> {
  const rules = rulesFor(confinement);
  if (process.platform === "darwin")
    return ["/usr/bin/sandbox-exec", ...seatbeltArguments(rules, confinement.network)];
  if (process.platform !== "linux")
    throw new SetupError(`There is no sandbox for ${process.platform}. Use WSL 2.`);
  const bwrap = await which("bwrap", { path: pathFolders(env).join(":"), nothrow: true });
  if (!bwrap) {
    throw new SetupError(
      `The sandbox needs bubblewrap, and bwrap is not on PATH. Run \`greenbranch doctor --fix\`, or install the bubblewrap package. ${OPT_OUT}`,
    );
  }
  return [bwrap, ...bubblewrapArguments(rules, confinement.network)];
}

/** Outermost first, so that the deeper rule wins. Rules that would change nothing are dropped. */
function rulesFor({ readable, hidden, writable, network, alias }: Confinement): Rule[] {
  // This file is often a link into /run, which is hidden.
  const resolver = network ? ["/etc/resolv.conf"] : [];
  const wanted = [
    ...[...SYSTEM, ...resolver, ...readable].map((path) => locate(path, "read")),
    ...[...SYSTEM_CREDENTIALS, ...hidden].map((path) => locate(path, "none")),
    ...writable.map((path) => locate(path, "write")),
  ];
  const rules: Rule[] = [];
  for (const rule of wanted.flat().sort((a, b) => a.path.length - b.path.length)) {
    const outer = rules.findLast(({ path }) => isWithin(path, rule.path));
    const behindLink = outer !== undefined && outer.path !== outer.source;
    if (!behindLink && rule.access !== (outer?.access ?? "none")) rules.push(rule);
  }
  return alias ? [...rules, { ...alias, access: "write", isFolder: true }] : rules;
}

function locate(path: string, access: Rule["access"]): Rule[] {
  const source = realLocation(path);
  const stats = source && statSync(source, { throwIfNoEntry: false });
  // What we cannot reach, a command cannot reach.
  if (!stats) return [];
  const names = access === "read" ? [source, path] : [source];
  return names.map((name) => ({ path: name, source, access, isFolder: stats.isDirectory() }));
}
