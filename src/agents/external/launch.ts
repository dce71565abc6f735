import { realpathSync } from "node:fs";
import { isAbsolute, join, normalize } from "node:path";
import { loginFilesOf } from "../../config/external.ts";
import { PRESETS } from "../../config/presets.ts";
import type { ExternalAgent } from "../../config/settings.ts";
import { commandsOf, quote, textsOf } from "../../config/shell.ts";
import { homeOf, installationOf } from "../../workspace/toolchains.ts";
import type { AgentLaunch } from "../../workspace/types.ts";
import type { Conversation } from "../conversation.ts";
import { isFile, keyOf } from "./installed.ts";

/** All that an agent is given beyond what any command gets. */
export async function launchOf(
  agent: ExternalAgent,
  { env, workspace: { repository }, base }: Conversation,
): Promise<Omit<AgentLaunch, "home" | "timeoutMs">> {
  const home = homeOf(env);
  const committed = await repository.listFiles(base);
  const command = agent.command
    // The shell would take `~` for the agent's own home.
    .replaceAll(/(?<=^|\s)~(?=\/)/g, () => quote(home))
    // A script need not be committed. The base says whether it is, or an agent could put its own in that place.
    .replaceAll(/(?<=^|\s)\.\.?\/[\w./-]+(?=\s|$)/g, (path) => {
      const usersOwn = join(repository.root, path);
      return isFile(usersOwn) && !committed.includes(normalize(path)) ? quote(usersOwn) : path;
    });
  return {
    command,
    login: loginFilesOf(agent),
    readable: filesNamedIn(command, home),
    env: variablesOf(agent, env),
  };
}

function variablesOf({ preset, env: named }: ExternalAgent, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { keys = [], variables = [], fixed } = preset ? PRESETS[preset] : {};
  const given = Object.entries(env).filter(([name]) => [...keys, ...variables, ...named].includes(name));
  // Gemini CLI takes GOOGLE_API_KEY for a key to Vertex AI.
  const renamed = preset === "gemini" && { GEMINI_API_KEY: keyOf(preset, env) };
  return { ...fixed, ...Object.fromEntries(given), ...renamed };
}

/** A script that the command names by its whole path, or the package that the script is part of. */
function filesNamedIn(command: string, home: string): string[] {
  const files = commandsOf(command)
    .flatMap(textsOf)
    .filter((word) => isAbsolute(word) && isFile(word));
  return files.flatMap((file) => [file, ...installationOf(realpathSync(file), home)]);
}
