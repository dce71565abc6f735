const VOLATILE = [
  // Dates and times of day.
  /\b(?:\d{4}-\d\d-\d\d[T ])?\d\d[:_]\d\d[:_]\d\d(?:[._]\d{1,9})?Z?/g,
  // Durations.
  /(?<![\w.])\d{1,9}(?:\.\d{1,9})? ?(?:[nµm]?s|seconds?)\b|(?<=duration_ms:? )[\d.]+/g,
  // Places in a file.
  /(?<=\.[a-z]{1,6})(?::\d+){1,2}|\(\d+[,:]\d+\)|(?<=\bline )\d+|^[ >]*\d+(?::\d+(?= )|(?= ?[|│]))/gm,
  // Addresses, process ids and temporary files.
  /\b0x[\da-f]+|(?<=\(node:)\d+|\/tmp\/[\w.-]+/g,
];

/** The text without what differs between two runs of one failure. */
export function steady(text: string): string {
  return VOLATILE.reduce((rest, pattern) => rest.replace(pattern, "#"), text)
    .replace(/\s+/g, " ")
    .trim();
}
