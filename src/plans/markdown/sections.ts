import type { Draft } from "../draft.ts";
import type { TaskStatus } from "../task.ts";
import { statusNamed } from "../vocabulary.ts";
import { plain } from "./label.ts";
import type { Node } from "./outline.ts";

const STATUS_HEADING =
  /^\P{L}*(done|completed?|finished|blocked|on hold|deferred|cancell?ed|manual)(?: (?:tasks|work|items))?(?: ?[/&(].*)?\P{L}*$/iu;

export interface Filed {
  readonly draft: Draft;
  /** The nearest heading above the task that is not part of one. */
  readonly heading: Node | undefined;
  /** What a heading such as "Done" or "Blocked" says of everything under it. */
  readonly status: TaskStatus | undefined;
}

/** Places each task under its headings. */
export function filed(drafts: readonly Draft[], outside: readonly Node[], nodes: readonly Node[]): Filed[] {
  const byLine = new Map(drafts.map((draft) => [draft.at.line, draft]));
  const free = new Set(outside);
  const result: Filed[] = [];
  let above: Node[] = [];
  for (const node of nodes) {
    if (node.kind === "heading") above = above.filter(({ level }) => level < node.level);
    const draft = byLine.get(node.at.line);
    if (draft) result.push({ draft, heading: above.at(-1), status: statusUnder(above) });
    else if (node.kind === "heading" && free.has(node)) above.push(node);
  }
  return result;
}

function statusUnder(headings: readonly Node[]): TaskStatus | undefined {
  const words = headings.map(({ text }) => STATUS_HEADING.exec(plain(text))?.[1]);
  return statusNamed(words.findLast(Boolean) ?? "");
}
