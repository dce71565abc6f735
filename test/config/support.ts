import { resolveGateSettings } from "../../src/config/resolve.ts";
import type { Config } from "../../src/config/schema.ts";

/** Resolves a project given as file contents, where an object stands for its JSON. */
export async function detect(files: Record<string, string | object>, config: Config = {}) {
  const read = async (path: string) => {
    const content = files[path];
    return typeof content === "object" ? JSON.stringify(content) : content;
  };
  const { settings, notes } = await resolveGateSettings(config, { paths: Object.keys(files), read });
  const gates = Object.fromEntries(settings.gates.map(({ name, command }) => [name, command]));
  return { ...settings, settings, notes, gates };
}
