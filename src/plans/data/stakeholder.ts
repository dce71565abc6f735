import { closest } from "fastest-levenshtein";
import { quoted, refusal } from "../draft.ts";
import type { Stakeholder } from "../task.ts";
import { bareWord } from "../vocabulary.ts";
import { mappingOf, textOf, type Value, valueAt } from "./value.ts";

const KEYS = ["name", "role", "requirement", "weight", "command"];

export function readStakeholder(value: Value): Stakeholder {
  const record = mappingOf(value, "{name, role, requirement}");
  for (const [key, { at }] of record.entries) {
    if (!KEYS.includes(bareWord(key))) {
      throw refusal(at, `a stakeholder has no ${quoted(key)}. Did you mean "${closest(key, KEYS)}"?`);
    }
  }
  const optional = (key: string): string => textOf(valueAt(record, key), `a stakeholder's ${key}`);
  const required = (key: string): string => {
    if (optional(key) === "") throw refusal(record.at, `this stakeholder has no ${key}. Add one.`);
    return optional(key);
  };
  const weight = optional("weight");
  if (weight !== "" && !(Number.isFinite(Number(weight)) && Number(weight) > 0)) {
    throw refusal(record.at, `a stakeholder's weight must be a number above 0, not ${quoted(weight)}.`);
  }
  const command = optional("command");
  return {
    name: required("name"),
    role: required("role"),
    requirement: required("requirement"),
    ...(weight !== "" && { weight: Number(weight) }),
    ...(command !== "" && { command }),
  };
}
