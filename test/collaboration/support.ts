import { onTestFinished } from "vitest";
import { Handoffs } from "../../src/client/handoffs.ts";
import { openPlace } from "../../src/client/place.ts";
import { openProject } from "../../src/client/project.ts";
import { Reviews } from "../../src/client/reviews.ts";
import { builtInWorkflows } from "../../workflows/index.ts";
import { scenario } from "../support/cli.ts";
import { finish, reply, write } from "../support/models.ts";
import { writeFiles } from "../support/repo.ts";

export const model = "google/gemini-3.8-flash";

/** A scenario with the library open on it in this process. */
export async function collaborating(options: Parameters<typeof scenario>[0] = {}, workflows = []) {
  const repo = await scenario(options);
  const place = await openPlace({ cwd: repo.root, env: repo.env });
  const notes: string[] = [];
  const project = await openProject(place, {
    workflows: [...builtInWorkflows, ...workflows],
    onNote: (note) => notes.push(note),
  });
  onTestFinished(() => project.engine.close());
  return {
    ...repo,
    git: repo.git.bind(repo),
    commit: repo.commit.bind(repo),
    project,
    notes,
    handoffs: new Handoffs(project),
    reviews: new Reviews(project),
    save: (files) => writeFiles(repo.root, files),
    /** The messages that a run has recorded. */
    messages: async (id) =>
      (await project.engine.events(id)).flatMap((event: any) =>
        event.name === "message" ? [event.data] : [],
      ),
  };
}

/** The name that a model was told it works under. */
export const roleOf = ({ system }) => /(?:You are|review work as) "([^"]+)"/.exec(system)?.[1];

export const delivering = (files: Record<string, string>, answer?: object) =>
  reply(...Object.entries(files).map(([path, text]) => write(path, text)), finish(answer));

/** Resolves for each caller once `count` of them are waiting at the same time. */
export function meeting(count: number) {
  let open;
  const full = new Promise((resolve) => (open = resolve));
  return () => (--count === 0 && open(), full);
}
