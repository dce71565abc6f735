/** 100 at `full`, 0 at `none`, and a straight line between. */
export function scale(value, { full, none }) {
  return Math.min(100, Math.max(0, (100 * (none - value)) / (none - full)));
}

/** Exits, since the code under test may have left a timer running. */
export function report(score, ...findings) {
  process.stdout.write(`${[...findings, score.toFixed(1)].join("\n")}\n`, () => process.exit(0));
}

/** Runs `[points, claim, check]` in order, and reports the share of points whose check did not throw. */
export async function reportChecklist(checklist) {
  const unmet = [];
  let [earned, possible] = [0, 0];
  for (const [points, claim, check] of checklist) {
    possible += points;
    try {
      await check();
      earned += points;
    } catch {
      unmet.push(`Not so: ${claim}.`);
    }
  }
  const met = `${checklist.length - unmet.length} of ${checklist.length} checks passed.`;
  report((100 * earned) / possible, met, ...unmet);
}
