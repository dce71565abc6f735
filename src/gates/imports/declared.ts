import { dependenciesOf, stringsIn } from "../../config/manifest.ts";
import type { Repository } from "../../workspace/types.ts";
import { CommitFiles } from "./commit-files.ts";
import { SAMPLE_FOLDER } from "./syntax.ts";

/** The packages that code in `directory` may import: its dependencies and the repository's own packages. */
export async function declaredPackages(
  repository: Repository,
  commit: string,
  directory: string,
): Promise<Set<string>> {
  const files = await CommitFiles.of(repository, commit);
  return new Set([...(await dependenciesAt(files, directory)), ...(await ownPackages(files)).keys()]);
}

/** Node looks upwards for packages, so every manifest above a folder counts. */
export async function dependenciesAt(files: CommitFiles, folder: string): Promise<string[]> {
  const manifests = await Promise.all(
    files.above(folder, "package.json").map((path) => files.manifest(path)),
  );
  return [...new Set(manifests.flatMap((manifest) => [...dependenciesOf(manifest).keys()]))];
}

/** The path of each package.json, by its package's name. */
export async function ownPackages(files: CommitFiles): Promise<Map<string, string>> {
  const paths = files.named("package.json").filter((path) => !SAMPLE_FOLDER.test(path));
  const named = paths.map(async (path) =>
    stringsIn((await files.manifest(path)).name).map((name) => [name, path] as const),
  );
  return new Map((await Promise.all(named)).flat());
}
