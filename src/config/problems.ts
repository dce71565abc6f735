import { z } from "zod";
import { suggest } from "./suggest.ts";

export interface Problem {
  readonly path: readonly PropertyKey[];
  readonly message: string;
}

const KINDS: Readonly<Record<string, string>> = {
  string: "text",
  number: "a number, without quotes or a unit",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a set of keys and values",
  record: "a set of keys and values",
};

/** A schema issue in the user's words. Values are never quoted: one may be a key pasted by mistake. */
export function problemsOf(
  issue: z.core.$ZodIssue,
  schema: z.ZodType,
  parent: readonly PropertyKey[] = [],
): Problem[] {
  const path = [...parent, ...issue.path];
  const problem = (text: string) => [{ path, message: `${path.join(".") || "The file"} ${text}.` }];
  switch (issue.code) {
    case "unrecognized_keys":
      return issue.keys.map((key) => ({
        path: [...path, key],
        message: `Unknown key "${[...path, key].join(".")}". ${suggest(key, keysAt(schema, path))}`,
      }));
    case "invalid_union": {
      const meant = issue.errors.find((issues) => !issues.some(isWrongKind));
      if (meant) return meant.flatMap((inner) => problemsOf(inner, schema, path));
      return problem(`must be ${[...new Set(issue.errors.flat().map(expectation))].join(", or ")}`);
    }
    case "invalid_key":
      return issue.issues.flatMap((inner) => problemsOf(inner, schema, path));
    default:
      return problem(issue.message);
  }
}

/** Words the issues that the schema gives no message for. */
export function wording(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "is missing" : `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be ${issue.values.join(" or ")}`;
    case "too_small":
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}`;
    default:
      return undefined;
  }
}

function isWrongKind(issue: z.core.$ZodIssue): boolean {
  return issue.path.length === 0 && (issue.code === "invalid_type" || issue.code === "invalid_value");
}

function expectation(issue: z.core.$ZodIssue): string {
  return issue.message.replace("must be ", "");
}

function keysAt(schema: unknown, path: readonly PropertyKey[]): string[] {
  if (schema instanceof z.ZodOptional) return keysAt(schema.unwrap(), path);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(option, path));
  const [key, ...rest] = path;
  if (key === undefined) return schema instanceof z.ZodObject ? Object.keys(schema.shape) : [];
  if (schema instanceof z.ZodObject) return keysAt(schema.shape[String(key)], rest);
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  return schema instanceof z.ZodArray ? keysAt(schema.element, rest) : [];
}
