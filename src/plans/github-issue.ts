import { z } from "zod";
import { SetupError } from "../core/errors.ts";
import { located, type Reading, refusal } from "./draft.ts";
import { gh, type Shell } from "./gh.ts";
import { criteriaIn } from "./markdown/body.ts";
import { fieldsOn } from "./markdown/fields.ts";
import { type Node, outlineOf } from "./markdown/outline.ts";
import { withUnixLines } from "./source.ts";
import type { TaskStatus } from "./task.ts";

const MAX_PREREQUISITES = 20;
const ISSUE_REFERENCE = /(?:([\w.-]+\/[\w.-]+))?#(\d+)|([\w.-]+\/[\w.-]+)\/(?:issues|pull)\/(\d+)/g;

const Issue = z.object({
  number: z.number(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.string().default("OPEN"),
  labels: z.array(z.object({ name: z.string() })).default([]),
});
type Issue = z.infer<typeof Issue>;

/** An issue is one task. Issues that it depends on are outside the plan, so an open one blocks it. */
export async function readIssue(link: string, shell: Shell): Promise<Reading> {
  const url = link.replace(/\/?(?:[?#].*)?$/, "");
  const issue = await viewIssue(url, shell);
  const description = withUnixLines(issue.body ?? "").trimEnd();
  const { nodes } = outlineOf({ file: url, text: description });

  const warnings: string[] = [];
  for (const [other, { at }] of isOpen(issue) ? prerequisitesOf(nodes, url) : []) {
    if (isOpen(await viewIssue(other, shell)))
      warnings.push(located(at, `blocked by ${other}, which is open.`));
  }
  const draft = {
    at: { file: url, line: 1 },
    id: `Issue-${issue.number}`,
    title: issue.title,
    description,
    status: warnings.length > 0 ? "blocked" : statusOf(issue),
    references: [],
    acceptanceCriteria: criteriaIn(nodes).texts,
    stakeholders: [],
  } as const;
  return { drafts: [draft], warnings };
}

function isOpen({ state }: Issue): boolean {
  return state.toUpperCase() === "OPEN";
}

function statusOf(issue: Issue): TaskStatus {
  if (!isOpen(issue)) return "done";
  const isLabelled = (status: TaskStatus): boolean =>
    issue.labels.some(({ name }) => name.toLowerCase().replace(/^status\W+/, "") === status);
  return (["blocked", "manual"] as const).find(isLabelled) ?? "todo";
}

/** By URL, always on the issue's own host, with the line that names each. */
function prerequisitesOf(nodes: readonly Node[], url: string): Map<string, Node> {
  const { origin, pathname } = new URL(url);
  const ownRepository = pathname.split("/").slice(1, 3).join("/");
  const found = new Map<string, Node>();
  let isInList = false;
  for (const node of nodes) {
    const fields = fieldsOn(node).fields.filter(({ field }) => field === "dependsOn" || field === "requires");
    const texts = isInList && node.kind === "item" ? [node.text] : fields.map(({ value }) => value);
    if (node.kind !== "item") isInList = fields.some(({ value }) => value === "");
    for (const [, short, shortNumber, long, longNumber] of texts.join(" ").matchAll(ISSUE_REFERENCE)) {
      found.set(`${origin}/${short ?? long ?? ownRepository}/issues/${shortNumber ?? longNumber}`, node);
    }
    if (found.size > MAX_PREREQUISITES) {
      throw refusal(
        node.at,
        `an issue may depend on at most ${MAX_PREREQUISITES} others. Put the work in a plan file.`,
      );
    }
  }
  return found;
}

async function viewIssue(url: string, shell: Shell): Promise<Issue> {
  const fields = Object.keys(Issue.shape).join(",");
  const answer = await gh(`read ${url}`, ["issue", "view", url, "--json", fields], shell);
  try {
    return Issue.parse(JSON.parse(answer));
  } catch (cause) {
    throw new SetupError(
      `gh did not answer with an issue for ${url}. Try "gh issue view" on it, or update gh.`,
      { cause },
    );
  }
}
