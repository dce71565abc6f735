import { adr } from "../support/models.ts";

export const conflict = (between, options = 3) => ({
  between,
  description: "They cannot all have what they ask.",
  options: ["Keep nothing: 100% of the cost", "Keep all: 5 MB over", "Keep some: 20% slower"].slice(
    0,
    options,
  ),
  recommendation: "Keep some, which costs each side least.",
  concessions: `${between[0]} gives up 20%.`,
});

export const decided = (names, conflicts = []) =>
  adr({ conflicts, stakeholderNotes: names.map((name) => ({ name, note: `What this means for ${name}.` })) });
