import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { messageOf, SetupError } from "../core/errors.ts";
import type { Workflow } from "../core/workflow.ts";
import type { Place } from "./place.ts";

/** The workflows that the config names. The files are the user's own, and run unconfined like any build script. */
export async function configuredWorkflows({ config, repository }: Place): Promise<Workflow[]> {
  const workflows: Workflow[] = [];
  for (const file of new Set(config.workflows)) {
    const path = resolve(repository.root, file);
    try {
      workflows.push(...(await (/\.ya?ml$/i.test(file) ? loadYaml(path) : loadModule(path))));
    } catch (cause) {
      const problem = messageOf(cause).replace(/\nRequire stack:[^]*/, "");
      throw new SetupError(`${file}, named under "workflows" in greenbranch.yaml, did not load: ${problem}`, {
        cause,
      });
    }
  }
  return workflows;
}

async function loadYaml(path: string): Promise<Workflow[]> {
  const { loadSequence } = await import("../steps/sequence/load.ts");
  return [await loadSequence(path)];
}

async function loadModule(filename: string): Promise<Workflow[]> {
  const source = await readFile(filename, "utf8");
  const { createJiti } = await import("jiti");
  // The package's name means the copy that is running, whatever the project has installed.
  const virtualModules: Record<string, unknown> = { greenbranch: await import("greenbranch") };
  if (!createJiti(filename).esmResolve("zod", { try: true })) virtualModules.zod = await import("zod");

  const jiti = createJiti(filename, { virtualModules, fsCache: false });
  // Left to itself, jiti hands plain JavaScript to Node, which knows nothing of the virtual modules.
  const exports: unknown = await jiti.evalModule(source, { filename, async: true, forceTranspile: true });
  const workflows = [exports, ...Object.values(exports ?? {})].flat().filter(isWorkflow);
  if (workflows.length > 0) return workflows;
  throw new Error("it exports no workflow. Export what `workflow(...).at(...)` returns.");
}

/** One that still lacks a route counts, so that the catalogue can say which. */
function isWorkflow(value: unknown): value is Workflow {
  return (
    typeof value === "object" && value !== null && ("shape" in value ? "nodes" in value : "unrouted" in value)
  );
}
