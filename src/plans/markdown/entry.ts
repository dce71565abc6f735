import type { Draft } from "../draft.ts";
import { agreedStatus, referenceUnder } from "../vocabulary.ts";
import { readBody, type Section } from "./body.ts";
import { dependenciesInProse, fieldsOn } from "./fields.ts";
import { checkboxOf, checkboxStatus, markedTitle, plain } from "./label.ts";
import type { Node } from "./outline.ts";

/** A task from the heading or item that starts it, and the section under that. */
export function readEntry(head: Node, id: string, rest: string, section: Section): Draft {
  const { at } = head;
  const checkbox = checkboxOf(head.text);
  const { title, fields } = splitTitle(head, rest);
  const marked = markedTitle(title, checkbox?.rest ?? head.text);
  const ticked = checkbox && checkboxStatus(checkbox, id, at);
  const body = readBody({ ...section, nodes: [...fields, ...section.nodes] }, ticked === "done");
  const inTitle = dependenciesInProse(plain(title));

  return {
    ...body,
    at,
    id,
    title: marked.title,
    // A ticked "(manual)" task is done.
    status: agreedStatus(ticked ?? marked.status, body.status, at),
    references: [...inTitle.map(({ field, value }) => referenceUnder(field, value, at)), ...body.references],
    stakeholders: [],
  };
}

/** Takes fields off the end of a title, as in "Add login - Depends on: Task-1". */
function splitTitle(head: Node, rest: string): { title: string; fields: Node[] } {
  const start = rest.search(
    /(?:[|·(,;.—–]| -) ?[*_]{0,2}(?:status|depends on|dependencies|deps|blocked by)[*_]{0,2}:/i,
  );
  if (start < 0) return { title: rest, fields: [] };
  const text = rest
    .slice(start)
    .replace(/^\(([^()]*)\)/, "$1")
    .replace(/^[^\p{L}*_]+/u, "");
  const node: Node = { kind: "text", at: head.at, text, level: 0, end: head.at.line };
  return fieldsOn(node).fields.length > 0
    ? { title: rest.slice(0, start).trim(), fields: [node] }
    : { title: rest, fields: [] };
}
