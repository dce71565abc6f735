import type { YAMLError } from "yaml";

const ADVICE: Readonly<Record<string, string>> = {
  DUPLICATE_KEY: "This key appears twice. Keep one.",
  TAB_AS_INDENT: "YAML does not allow tabs for indentation. Use spaces.",
  MULTILINE_IMPLICIT_KEY: 'This line should be "key: value", with a space after the colon.',
  MULTIPLE_DOCS: 'A second document starts here. Remove the "---" line.',
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put quotes around a value that holds ": ".',
  TAG_RESOLVE_FAILED: 'Put quotes around a value that starts with "!".',
};

/** A syntax error in words that say how to mend it. */
export function explainYamlError({ code, message, pos }: YAMLError, text: string): string {
  if (text.startsWith("```", pos[0])) return "This is a Markdown code fence. Remove it.";
  return ADVICE[code] ?? `${message}.`;
}
