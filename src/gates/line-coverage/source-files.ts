import { posix } from "node:path";
import { holdsTests } from "../weakening/source.ts";

const LANGUAGES: Readonly<Record<string, string>> = {
  javascript: "js jsx mjs cjs ts tsx mts cts vue svelte",
  python: "py",
  rust: "rs",
  go: "go",
  ruby: "rb",
  php: "php",
  jvm: "java kt scala",
  csharp: "cs",
  c: "c cc cpp",
};
const BY_EXTENSION = new Map(
  Object.entries(LANGUAGES).flatMap(([name, endings]) =>
    endings.split(" ").map((ending) => [`.${ending}`, name]),
  ),
);

const TEST_SUPPORT =
  /(?:^|\/)(?:__mocks__|__fixtures__|fixtures|testdata)\/|\.(?:bench|stories|cy)\.\w+$|(?:^|\/)(?:conftest\.py|setupTests\.\w+)$/;
const DECLARATIONS = /\.d\.[cm]?ts$/;
const TOOLING =
  /(?:^|\/)(?:\.|(?:docs?|examples?|scripts|bench|benches|benchmarks?|cypress|vendor)\/|(?:setup\.py|noxfile\.py|build\.rs|[gG](?:ulp|runt)file\.\w+)$)|\.(?:config|conf|setup|workspace)\.(?:\w+\.)?\w+$/;

export function languageOf(path: string): string | undefined {
  return BY_EXTENSION.get(posix.extname(path));
}

export function isTest(path: string): boolean {
  return holdsTests(path) || TEST_SUPPORT.test(path);
}

/** Whether a file is the product's own code, which tests are expected to load. */
export function needsTests(path: string): boolean {
  if (languageOf(path) === undefined || isTest(path) || DECLARATIONS.test(path)) return false;
  // Under `src`, names such as `scripts` and `app.config.ts` are the product's too.
  return !TOOLING.test(path.replace(/(^|\/)src\/.*/, "$1"));
}
