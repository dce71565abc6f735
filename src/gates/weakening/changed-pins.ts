import { dependenciesOf } from "../../config/manifest.ts";
import { type Comparison, configEvidence, type Edit, type Evidence } from "./evidence.ts";
import { lockReader, type Pin } from "./locks.ts";
import type { GateTools } from "./tools.ts";

const MANIFEST = /(^|\/)(package\.json|pnpm-workspace\.yaml|pyproject\.toml)$/;

/** Gate tools that a lock file swaps, and packages whose content it swaps, with no manifest asking for it. */
export async function changedPins(
  locks: readonly Edit[],
  comparison: Comparison,
  tools: GateTools,
): Promise<Evidence[]> {
  if (locks.length === 0) return [];
  const { changes, allowedPackages } = comparison;
  const manifestLines = changes
    .filter(({ path }) => MANIFEST.test(path))
    .flatMap(({ added, removed }) => [...added, ...removed].map(({ text }) => text));
  const [declared, restated] = await declarations(comparison);

  return locks.flatMap(({ status, path, oldPath, oldText, newText }) => {
    if (status === "deleted" || status === "renamed") {
      return [
        configEvidence(path, null, status, `The change removes ${oldPath}, which pins the gates' tools.`),
      ];
    }
    const read = lockReader(path) ?? (() => []);
    const pins = read(newText);
    const bySlot = new Map(pins.map((pin) => [pin.slot, pin]));
    const kept = new Set(pins.map(({ name, version }) => `${name}@${version}`));
    const isPython = /(uv|poetry)\.lock$/.test(path);

    const swapped = read(oldText).filter((old) => {
      const now = bySlot.get(old.slot);
      if (now?.version === old.version) return isOtherContent(old, now);
      if (!tools.isPackage(old.name) || allowedPackages.includes(old.name) || restated.has(old.name))
        return false;
      // Adding a dependency may move or update the tools' own dependencies, but never a declared tool.
      if (declared.has(old.name)) return now !== undefined || !kept.has(`${old.name}@${old.version}`);
      return (
        manifestLines.length === 0 || (isPython && !manifestLines.some((line) => line.includes(old.name)))
      );
    });
    const names = [...new Set(swapped.map(({ name }) => name))];
    if (names.length === 0) return [];
    const listed = names.slice(0, 10).join(", ") + (names.length > 10 ? " and more" : "");
    const identity = pins.filter(({ name }) => names.includes(name));
    return [
      configEvidence(path, null, [names, identity], `${path} changes the version or source of ${listed}.`),
    ];
  });
}

/** Installers upgrade old checksums to a newer algorithm. */
function isOtherContent(old: Pin, now: Pin): boolean {
  const upgraded = old.content.startsWith("sha1-") && now.content.includes("sha512-");
  return old.content !== "" && old.content !== now.content && !upgraded;
}

/** The packages that the base declares, and those of them whose declaration changed: that has its own finding. */
async function declarations({ before, after }: Comparison): Promise<[Set<string>, Set<string>]> {
  const [declared, restated] = [new Set<string>(), new Set<string>()];
  for (const path of before.named("package.json")) {
    const now = dependenciesOf(await after.manifest(path));
    for (const [name, version] of dependenciesOf(await before.manifest(path))) {
      declared.add(name);
      if (now.get(name) !== version) restated.add(name);
    }
  }
  return [declared, restated];
}
