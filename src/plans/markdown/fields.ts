import { type Field, fieldNamed } from "../vocabulary.ts";
import { plain } from "./label.ts";
import type { Node } from "./outline.ts";

export interface WrittenField {
  readonly field: Field;
  readonly value: string;
}

export interface FieldLine {
  readonly fields: readonly WrittenField[];
  /** The line says nothing else, so the description can do without it. */
  readonly isOnlyFields: boolean;
}

const LABELLED = /^[^\p{L}\d]{0,4}(?<label>\p{L}[\p{L} _()-]{1,24}?)\s?[:：=]\s*(?<value>.*)$/su;
/** Between the fields of "Status: todo | Depends on: Task-1". */
const BETWEEN_FIELDS =
  /(?:[|·•]|[,;.—–] | - )\s?(?=\p{L}[\p{L} ]{1,20}:)|(?<=\S) {1,3}(?=(?:Status|Depends on):)/u;
/** "Blocked: waiting for legal" and "Manual: yes". */
const STATUS_FLAG =
  /^(?<status>Blocked(?=: (?![Nn]o|[Ff]alse)\p{L})|(?:Done|Manual)(?=: (?:[Yy]es|[Tt]rue)$))/u;
const IN_A_SENTENCE =
  /(?:^|[.;] |\p{Pd} )(?:(?:this task|this|it) )?(?:is )?(?:depends (?:up)?on|dependent on|blocked by|(?<=^|this task )requires|after(?= \S+(?: \d+)?$)) (?<value>.*?)(?:\. |$)/iu;
const IN_BRACKETS =
  /[([](?:depends(?: on)?|deps|blocked by|after|requires|needs):? (?<value>[^()[\]]*)[)\]]/giu;

/** The status, dependencies or criteria that a line gives or introduces. */
export function fieldsOn({ kind, text, cells }: Node): FieldLine {
  const line = plain(cells?.length === 2 ? cells.map((cell) => cell.replace(":", "")).join(": ") : text);
  const introduced = line.length < 30 && !/[\d:]/.test(line) && kind !== "header-row" && fieldNamed(line);
  if (introduced && (kind === "heading" || /^[*_]/.test(text))) {
    // A heading "Dependencies" lists packages as often as tasks.
    const field = introduced === "dependsOn" ? "requires" : introduced;
    return { fields: [{ field, value: "" }], isOnlyFields: false };
  }

  const parts = kind === "header-row" && !line.includes(":") ? [] : line.split(BETWEEN_FIELDS);
  const fields = parts.flatMap((part): WrittenField[] => {
    const { label = "", value = "" } = LABELLED.exec(part.trim())?.groups ?? {};
    const field = label && fieldNamed(label);
    return field ? [{ field, value }] : [];
  });
  const flag = STATUS_FLAG.exec(line)?.groups?.status;
  if (flag) return { fields: [{ field: "status", value: flag }, ...fields], isOnlyFields: false };
  if (fields.length === 0) return { fields: dependenciesInProse(line), isOnlyFields: false };
  const isOnlyFields =
    !cells &&
    fields.length === parts.length &&
    fields.every(({ field }) => field === "status" || field === "dependsOn");
  return { fields, isOnlyFields };
}

/** "(depends on T012)", or a sentence that starts "Depends on Task-1". */
export function dependenciesInProse(line: string): WrittenField[] {
  return [IN_A_SENTENCE.exec(line), ...line.matchAll(IN_BRACKETS)].flatMap((match) => {
    const value = match?.groups?.value;
    return value ? [{ field: "requires", value }] : [];
  });
}
