import { expect, it } from "vitest";
import { declaredPackages } from "../../src/gates/imports/declared.ts";
import { findInventedImports } from "../../src/gates/imports/invented.ts";
import { changesTo, type Edits } from "./imports-support.ts";

const change = changesTo({
  "package.json": {
    name: "shop",
    dependencies: { zod: "4", "@nestjs/common": "11" },
    devDependencies: { "@types/estree": "1", jest: "29" },
  },
  "packages/ui/package.json": { name: "@shop/ui", dependencies: { react: "19" } },
  "tsconfig.json": '{ // shared\n "extends": "./config/base", }',
  "config/base.json": {
    compilerOptions: { baseUrl: "..", paths: { "@app/*": ["src/*"], "@/*": ["src/*"] } },
  },
  "vite.config.ts": 'export default { resolve: { alias: { widgets: "/src/lib" } } };',
  ".gitignore": "src/client/\n",
  ".gitmodules": '[submodule "x"]\n\tpath = extern/x\n',
  "src/sum.ts": "",
  "src/lib/index.ts": "",
  "src/logo.svg": "",
  "src/cart.test.ts": "",
  "src/env.d.ts": 'declare module "ambient" {}',
  "src/old.ts": 'import "hoisted";\nimport "./sum.ts";\nexport const old = "a file that is long enough";\n',
});

async function invented(edits: Edits, directory = ".") {
  return findInventedImports({ ...(await change(edits)), directory });
}

it("sends back an invented package with the real dependencies", async () => {
  expect(await invented({ "src/a.ts": '\nimport {\n  pad,\n} from "left-padder/lib";' })).toEqual([
    {
      file: "src/a.ts",
      line: 2,
      code: "unknown-package",
      message:
        '"left-padder" is not in package.json. The declared dependencies are: @nestjs/common, @types/estree, jest, zod.',
    },
  ]);
});

it("catches every form of import", async () => {
  const lines = [
    ['export * from "@nestjs/magic";', "unknown-package"],
    ['import type { A } from "react";', "unknown-package"],
    ['const b = require("b-pkg");', "unknown-package"],
    ["await import(`c-pkg`);", "unknown-package"],
    ['import d = require("d-pkg");', "unknown-package"],
    ['type E = import("e-pkg").E;', "unknown-package"],
    ['import f from "f-pkg" assert { "type": "json" };', "unknown-package"],
    ['import "./cart.js";', "missing-file"],
    ['import "./Sum.ts";', "missing-file"],
    ['import "./style.css?inline";', "missing-file"],
    ['import "@/nowhere";', "missing-file"],
  ];
  const found = await invented({ "src/a.ts": lines.map(([line]) => line).join("\n") });
  expect(found.map(({ line, code }) => [lines[line! - 1][0], code])).toEqual(lines);
});

it("stays silent about whatever might resolve", async () => {
  const specifiers =
    `fs/promises node:sqlite bun:test virtual:pwa zod/v4 shop @shop/ui/button #db @app/sum @/lib
    src/sum widgets/x ~/thing $lib/x ./sum.js ./sum ./lib ./lib/ ./logo.svg?url estree ./client/api.js
    ../extern/x/a.js ./routeTree.gen hoisted ambient @jest/globals raw-loader!./x.txt`.split(/\s+/);
  const source = `${specifiers.map((specifier) => `import "${specifier}";`).join("\n")}
    // import "in-a-comment";
    const text = 'import "in-a-string"';
    try { require("optional"); } catch {}
    await import(\`./locales/\${name}.js\`);
    @Injectable() class A { constructor(@Inject() b: B) {} }`;
  expect(await invented({ "src/a.ts": `${source}\nimport "control";` })).toMatchObject([
    { message: expect.stringContaining('"control"') },
  ]);
});

it.each([
  [
    "a package added in the same change",
    { "src/a.ts": 'import "ms";', "package.json": { dependencies: { ms: "2" } } },
  ],
  ["a workspace package's own dependency", { "packages/ui/a.tsx": 'import "react"; <a />;' }],
  ["a file that does not parse", { "src/a.ts": 'import "nope"; const = {' }],
  ["a broken manifest", { "src/a.ts": 'import "zod";', "package.json": "{" }],
  ["a sample below a test folder", { "test/samples/json/input.js": 'import "nope";' }],
  ["a fixture", { "test/fixtures/a.js": 'import "nope";' }],
])("lets through %s", async (_, edits) => {
  expect(await invented(edits)).toEqual([]);
});

it("notices an import that moving its file has broken", async () => {
  const moved = 'import "hoisted";\nimport "./sum.ts";\nexport const old = "a file that is long enough";\n';
  expect(await invented({ "src/old.ts": null, "src/lib/old.ts": moved })).toMatchObject([
    { line: 2, code: "missing-file" },
  ]);
});

it("looks only inside the sub-project", async () => {
  const found = await invented(
    { "src/a.ts": 'import "nope";', "packages/ui/a.ts": 'import "nope";' },
    "packages/ui",
  );
  expect(found.map(({ file }) => file)).toEqual(["packages/ui/a.ts"]);
});

it("lists the packages that a directory may import", async () => {
  const { repository, base } = await change({});
  expect(await declaredPackages(repository, base, ".")).toEqual(
    new Set(["zod", "@nestjs/common", "@types/estree", "jest", "shop", "@shop/ui"]),
  );
  expect(await declaredPackages(repository, base, "packages/ui")).toContain("react");
});
