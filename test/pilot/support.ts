import { scenario } from "../support/cli.ts";
import type { Script } from "../support/models.ts";
import { scripted, writing } from "../support/sample.ts";

export const idOf = ({ prompt }: { prompt: string }) => Number(/^Task-(\d+)/.exec(prompt)![1]);

/** A plan of Task-1, Task-2 and so on, from the lines under each heading. */
export const planOf = (...bodies: string[]) =>
  bodies.map((body, index) => `## Task-${index + 1}: Part ${index + 1}\n${body}\n`).join("\n");

/** Each task writes a file of its own, unless its files are given. */
export const writingEach =
  (files: Record<number, Record<string, string>> = {}): Script =>
  (request) =>
    writing(files[idOf(request)] ?? { [`part${idOf(request)}.txt`]: "fine\n" })(request);

/** Its one gate fails on a text file that says "broken", and when `left.txt` and `right.txt` are both there. */
export async function planned(
  plan: string,
  steps: Record<string, Script> = {},
  more: Parameters<typeof scenario>[0] = {},
) {
  const project = await scenario({
    script: scripted({ implement: writingEach(), ...steps }),
    ...more,
    files: {
      "PLAN.md": plan,
      "shared.txt": "start\n",
      "check.sh": "! grep broken *.txt && ! { test -e left.txt && test -e right.txt; }\n",
      ...more.files,
    },
    config: {
      fix: false,
      coverage: false,
      gates: { check: "sh check.sh" },
      limits: { maxIterations: 1 },
      ...more.config,
    },
  });
  const designed = () => project.asked("design").map(idOf);
  return { ...project, designed };
}

export const statuses = (summary) => summary.tasks.map(({ status }) => status);
