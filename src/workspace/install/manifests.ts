import { posix } from "node:path";
import { parseOrEmpty, tableAt } from "../../config/manifest.ts";
import { hostsIn } from "../registry-settings.ts";

const LIFECYCLE = ["preinstall", "install", "postinstall", "prepare"];
const HOOK_INSTALLER = /^(npx )?(husky|simple-git-hooks|lefthook|only-allow)\b[^&;]*$/;

const DEPENDENCY_FIELDS = [
  "dependencies",
  "devDependencies",
  "optionalDependencies",
  "peerDependencies",
  "overrides",
  "resolutions",
];

/** An address, a git host, a generator script or GitHub's `user/repo`. */
const FOREIGN_SPEC = /:\/\/|(^|@)(git|github|gitlab|bitbucket|gist|exec)[:+@]|^\w[\w.-]*\/[\w.-]+(#.*)?$/;
/** The same in a lock file, a Cargo.toml or a pyproject.toml. */
const FOREIGN_TEXT =
  /(git\+\w+:|git:\/\/|github:|@exec:|@ *https?:\/\/)[^\s"']+|\b(git|url|index-url|registry-index) *= *["'](?![^"']*\.(whl|tar\.gz|zip)["'])[^"']+/g;

/** Where a lock file says to download a package from. */
const DOWNLOAD = /\b(resolved|tarball|__archiveUrl)\W+https?:\S+/g;

/** The addresses and hosts that a manifest takes dependencies from, rather than leaving that to the settings. */
export function foreignSources(path: string, text: string): string[] {
  if (posix.basename(path) !== "package.json") {
    // JSON has more than one way to spell an address.
    if (path.endsWith(".json")) text = JSON.stringify(parseOrEmpty(JSON.parse, text), null, 1);
    return [...(text.match(FOREIGN_TEXT) ?? []), ...hostsIn(text.match(DOWNLOAD)?.join("\n") ?? "")];
  }
  const manifest = parseOrEmpty(JSON.parse, text);
  const tables = [...DEPENDENCY_FIELDS.map((field) => manifest[field]), tableAt(manifest.pnpm).overrides];
  return tables.flatMap(specsIn).filter((spec) => FOREIGN_SPEC.test(spec));
}

/** The scripts that an install runs for the project itself, in order, but for those that only set up git hooks. */
export function lifecycleScripts(packageJson: string): string[] {
  const scripts = tableAt(parseOrEmpty(JSON.parse, packageJson).scripts);
  return LIFECYCLE.filter((name) => typeof scripts[name] === "string" && !HOOK_INSTALLER.test(scripts[name]));
}

/** The requirements in a requirements file or a pyproject.toml, without their markers or options. */
export async function pythonRequirements(path: string, text: string): Promise<string[]> {
  const lines = path.endsWith(".toml") ? await pyprojectRequirements(text) : text.split("\n");
  return lines.map((line) => line.replace(/[#;\\].*/, "").trim()).filter((line) => /^\w/.test(line));
}

async function pyprojectRequirements(text: string): Promise<string[]> {
  const { parse } = await import("smol-toml");
  const pyproject = parseOrEmpty(parse, text);
  const project = tableAt(pyproject.project);
  const groups = [project["optional-dependencies"], pyproject["dependency-groups"]].flatMap((table) =>
    Object.values(tableAt(table)),
  );
  return [project.dependencies, ...groups].flat().filter((entry) => typeof entry === "string");
}

function specsIn(value: unknown): string[] {
  return typeof value === "string" ? [value] : Object.values(tableAt(value)).flatMap(specsIn);
}
