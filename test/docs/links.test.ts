import { existsSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import MarkdownIt from "markdown-it";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";

const root = join(import.meta.dirname, "../..");
const parse = (path) => new MarkdownIt().parse(readFileSync(path, "utf8"), {});

/** As GitHub derives them from the headings. */
function anchorsOf(path) {
  return parse(path)
    .filter((_, index, tokens) => tokens[index - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replaceAll(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
}

test("every link within the manual leads to a file and a heading", () => {
  const links = globSync(["*.md", "docs/*.md"], { cwd: root }).flatMap((page) =>
    parse(join(root, page))
      .flatMap(({ children }) => children ?? [])
      .flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? [])
      .filter((link) => !URL.canParse(link))
      .map((link) => ({ page, link })),
  );
  const broken = links.filter(({ page, link }) => {
    const [file, anchor] = link.split("#");
    const target = file ? resolve(root, dirname(page), file) : join(root, page);
    return !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(links).not.toEqual([]);
  expect(broken).toEqual([]);
});
