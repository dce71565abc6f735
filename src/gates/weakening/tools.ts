import { posix } from "node:path";
import picomatch from "picomatch";
import { CONFIG_FILES } from "../../config/load.ts";

const TOOL_PACKAGE = new RegExp(
  "^(" +
    [
      "typescript|typescript-eslint|vue-tsc|svelte-check|tsx|ts-node|tsd|@typescript(-eslint)?/.+",
      "eslint|(@.+/)?eslint-(plugin|config).*|@eslint/.+|xo|standard|oxlint|oxfmt|prettier|stylelint|@biomejs/.+",
      "vitest|@vitest/.+|jest|jest-(cli|circus|environment-.+)|(ts|babel)-jest|@swc/jest|@jest/.+|expect",
      "mocha|chai|ava|tap|tape|uvu|jasmine|c8|nyc|istanbul-.+",
      "pytest|pytest[-_].+|coverage|ruff|mypy|flake8|black|isort|pylint|pyright",
    ].join("|") +
    ")$",
  "i",
);

const isToolFile = picomatch(
  [
    ...CONFIG_FILES,
    "**/{ts,js}config*.json",
    "**/{eslint,prettier,stylelint,oxlint,oxfmt,xo,vitest,vite,jest,ava,nyc,c8,babel}{,.*,-*}.config{,.*}.{js,cjs,mjs,ts,cts,mts,json}",
    "**/.{eslint,prettier,stylelint,oxlint,oxfmt,mocha,nyc,c8,babel,swc,tap,npm,yarn,coverage,pylint}rc{,.*}",
    "**/.{eslintignore,prettierignore,stylelintignore,ignore,editorconfig,xo-config*,pnpmfile.*,nvmrc,node-version}",
    "**/{biome,deno,turbo,nx,eslint-suppressions,jasmine,pyrightconfig}.{json,jsonc}",
    "**/{vitest.{workspace,projects}.*,mocha.opts,bunfig.toml,.tool-versions,mise.toml}",
    "**/{{vitest,jest,test,tests,mocha}{.,-}setup,setup{Tests,-tests,-jest},global{-s,S}etup}.{js,cjs,mjs,ts,mts,tsx}",
    "**/{test,tests,__tests__}/setup.{js,cjs,mjs,ts,mts,tsx}",
    "**/{patches/*.patch,.yarn/{patches,releases,plugins}/**}",
    "**/{{,.}{pytest,mypy,tox}.ini,{,.}{ruff,pytest}.toml,.flake8,pylintrc,noxfile.py,uv.toml,pip.conf}",
    // Python would load these in place of, or before, the tool itself.
    "{,**/src/}{sitecustomize.py,pytest.py,pytest/__main__.py}",
    "**/{{,.}{rustfmt,clippy}.toml,rust-toolchain{,.toml},.cargo/config{,.toml},.config/nextest.toml}",
    "**/{.golangci.*,staticcheck.conf,go.work}",
  ],
  { dot: true },
);

/** The tools behind a project's gates: the well-known ones, and whichever programs its gates run. */
export class GateTools {
  readonly #programs: ReadonlySet<string>;

  constructor(programs: ReadonlySet<string>) {
    this.#programs = programs;
  }

  isProgram(name: string): boolean {
    return this.#programs.has(name) || /^(node|npm|npx|pnpm|yarn|sh|tsc)$/.test(name);
  }

  isPackage(name: string): boolean {
    return TOOL_PACKAGE.test(name) || this.isProgram(name);
  }

  isConfig(path: string): boolean {
    const [, rc, config] =
      /^\.([\w-]+)rc(?:\.\w+)?$|^([\w-]+)\.config\.[\w.]+$/.exec(posix.basename(path)) ?? [];
    const tool = rc ?? config;
    return isToolFile(path) || (tool !== undefined && this.#programs.has(tool));
  }
}
