// Models word a decision in many shapes. These keep what one says, so that it goes back only for what it lacks.

import { isRecord } from "../../workspace/json.ts";

/** A conflict's fields, and what else models call each. */
const synonyms = {
  between: /^(stakeholders|parties|sides|names)$/i,
  description: /^(conflict|summary|tension|issue|why)$/i,
  options: /^(alternatives|choices)$/i,
  recommendation: /^(recommend|chosen|decision|resolution)/i,
  concessions: /concession|giv(es?|en).?up|compromise|sacrifice/i,
};

/** A list or a record, where a sentence was asked for. */
export function inWords(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  const parts = Array.isArray(value)
    ? value.map(inWords)
    : Object.entries(value).map(([key, part]) => `${key}: ${String(inWords(part))}`);
  return parts.join("; ");
}

export function asConflict(value: unknown): unknown {
  if (!isRecord(value)) return value;
  const fields = Object.entries(synonyms).map(([field, synonym]) => [
    field,
    value[field] ?? Object.entries(value).find(([key]) => synonym.test(key))?.[1],
  ]);
  return Object.fromEntries(fields);
}

/** Such as "Finance and Sales". */
export function asNames(value: unknown): unknown {
  return typeof value === "string" ? value.split(/,? (?:and|&|vs\.?|versus) |,/i) : value;
}

/** Such as `{ "Finance": "..." }`. */
export function asNotes(value: unknown): unknown {
  return isRecord(value) ? Object.entries(value).map(([name, note]) => ({ name, note })) : value;
}
