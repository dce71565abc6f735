export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile", "justfile", "Justfile"];

interface Rule {
  readonly needs: string[];
  readonly recipe: string[];
}

/** The rules of a Makefile or justfile, and its other lines, such as variables, which any rule may use. */
export function parseMakefile(text: string): { rules: Map<string, Rule>; globals: string[] } {
  const rules = new Map<string, Rule>();
  const globals: string[] = [];
  let current: Rule[] = [];
  for (const line of text.replaceAll(/\\\r?\n/g, " ").split(/\r?\n/)) {
    if (/^\s*(#|$)|^\.PHONY/.test(line)) continue;
    const [, targets, needs = ""] = /^([^\s.:=][^:=]*)::?(?![:=])([^#]*)/.exec(line) ?? [];
    if (targets) {
      current = targets
        .trim()
        .split(/\s+/)
        .map((target) => {
          const rule = rules.get(target) ?? { needs: [], recipe: [] };
          rule.needs.push(...needs.split(/\s+/).filter(Boolean));
          rules.set(target, rule);
          return rule;
        });
    } else if (/^\s/.test(line) && current.length > 0) {
      for (const rule of current) rule.recipe.push(line.trim().replace(/^@/, ""));
    } else {
      current = [];
      globals.push(line.trim());
    }
  }
  return { rules, globals };
}
