import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { Toolbox } from "../../src/agents/tools/toolbox.ts";
import { call, edit, finish, read, remove, run, write } from "../support/models.ts";
import { createRepo, tempDir, workspaceFor, writeFiles } from "../support/repo.ts";

const SECRET = "s3cret-value-0123456789";
const numbers = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join("");

async function toolsOn(files, { edits = true, settings = {} } = {}) {
  const repo = createRepo({ ".gitignore": ".env\ndist\n", ...files });
  writeFiles(repo.root, { ".env": `TOKEN=${SECRET}\n` });
  const workspace = await workspaceFor(repo, settings);
  const commit = repo.git("rev-parse", "HEAD");
  const { signal } = new AbortController();
  const checkout = await workspace.lease({ commit, base: commit, signal });
  onTestFinished(() => checkout.release());
  const output = z.object({ summary: z.string() });
  const toolbox = new Toolbox({ workspace, edits, output }, async () => checkout, signal);
  const history = [];
  const turn = async (...calls) => {
    const results = await toolbox.run(
      calls.map(({ name, input }) => ({ toolName: name, input })),
      history,
    );
    history.push(...results);
    return results;
  };
  const at = (path) => join(checkout.root, path);
  return {
    turn,
    at,
    use: async (one) => (await turn(one))[0],
    content: (path) => readFileSync(at(path), "utf8"),
  };
}

const refusal = (text) => ({ failed: true, output: expect.stringContaining(text) });

describe("reading", () => {
  test("numbers the lines of a range and says where to go on", async () => {
    const { use } = await toolsOn({ "a.txt": numbers(5), "crlf.txt": "\uFEFFa\r\nb\r\n", "empty.txt": "" });
    expect((await use(read("a.txt", { offset: 2, limit: 2 }))).output).toBe(
      "2\tline 2\n3\tline 3\n[Lines 2-3 of 5. Go on with offset 4.]",
    );
    expect((await use(read("crlf.txt"))).output).toBe("1\ta\n2\tb");
    expect((await use(read("empty.txt"))).output).toBe("[The file is empty.]");
    expect(await use(read("a.txt", { offset: 9 }))).toMatchObject(refusal("only 5 lines"));
  });

  test("refuses what is not a text file, and does not hang on a pipe", async () => {
    const { use, at } = await toolsOn({ "latin.txt": Buffer.from("café", "latin1"), "dir/a": "" });
    execFileSync("mkfifo", [at("pipe")]);
    expect(await use(read("latin.txt"))).toMatchObject(refusal("not UTF-8"));
    expect(await use(read("pipe"))).toMatchObject(refusal("not a regular file"));
    expect(await use(write("pipe", "x"))).toMatchObject(refusal("not a regular file"));
    expect(await use(read("dir"))).toMatchObject(refusal("is a directory"));
    expect(await use(read("missing"))).toMatchObject(refusal("does not exist"));
    expect(await use(write("latin.txt/below", "x"))).toMatchObject(refusal("cannot be used"));
    expect(await use(write("n".repeat(300), "x"))).toMatchObject(refusal("ENAMETOOLONG"));
  });

  test("caps one result and the results of one reply", async () => {
    const { turn } = await toolsOn({ "big.txt": `${"x".repeat(99)}\n`.repeat(5000) });
    const results = await turn(...Array(20).fill(read("big.txt")), write("b.txt", "b"));
    expect(results[0].output.length).toBeLessThan(41_000);
    expect(results.map(({ output }) => output).join("").length).toBeLessThan(250_000);
    expect(results[19]).toMatchObject(refusal("Not run"));
    expect(results[20].failed).toBe(false);
  });

  test("hides a secret before cutting or searching, and then refuses to write the placeholder back", async () => {
    const { use, at } = await toolsOn({});
    writeFiles(at("."), { "cut.txt": `${"x".repeat(3990)}${SECRET}\n`, "conf.txt": `key=${SECRET}\n` });
    expect((await use(read("cut.txt"))).output).not.toContain(SECRET.slice(0, 6));
    expect((await use(call("search", { pattern: "s3cret-v" }))).output).toBe("No matches.");
    expect((await use(read("conf.txt"))).output).toContain("key=[redacted]");
    expect(await use(write("conf.txt", "key=[redacted]\nmore\n"))).toMatchObject(refusal("only part"));
  });
});

describe("finding", () => {
  const files = {
    "src/a.ts": "const Alpha = 1;\n",
    "src/deep/b.ts": "\nalpha(2);\n",
    "srcx/c.md": "alpha\n",
  };

  test("lists and searches by path and glob, without ignored files", async () => {
    const { use, at } = await toolsOn(files);
    writeFiles(at("."), { "dist/a.ts": "alpha" });
    const output = async (name, input) => (await use(call(name, input))).output;
    expect(await output("list_files", { path: "./src/" })).toBe("src/a.ts\nsrc/deep/b.ts");
    expect(await output("list_files", { glob: "*.ts" })).toBe("src/a.ts\nsrc/deep/b.ts");
    expect(await output("list_files", { path: "src", glob: "deep/*" })).toBe("src/deep/b.ts");
    expect(await output("search", { pattern: "alpha" })).toBe(
      "src/deep/b.ts:2: alpha(2);\nsrcx/c.md:1: alpha",
    );
    expect(await output("search", { pattern: "alpha", path: "src/a.ts", ignore_case: true })).toBe(
      "src/a.ts:1: const Alpha = 1;",
    );
  });

  test("sums up a long list and cuts a long search", async () => {
    const { use, at } = await toolsOn(files);
    writeFiles(
      at("."),
      Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`many/${n}.txt`, "hit\n"])),
    );
    expect((await use(call("list_files"))).output).toContain("many/ (600 files)\nsrc/ (2 files)");
    const lines = (await use(call("search", { pattern: "hit" }))).output.split("\n");
    expect(lines).toHaveLength(101);
    expect(lines.at(-1)).toContain("stopped early");
  });

  test("turns an invalid or endless pattern into advice", async () => {
    const { use } = await toolsOn({ "a.txt": `${"a".repeat(80)}!\n` });
    expect(await use(call("search", { pattern: "alpha(" }))).toMatchObject(refusal("backslash"));
    expect(await use(call("search", { pattern: "^(a+)+$" }))).toMatchObject(refusal("took too long"));
  });
});

describe("editing", () => {
  test("keeps the byte order mark, line endings and mode", async () => {
    const { turn, at, content } = await toolsOn({ "a.sh": "\uFEFFone\r\ntwo\r\n", "b.sh": "\uFEFFold\r\n" });
    for (const name of ["a.sh", "b.sh"]) chmodSync(at(name), 0o755);
    await turn(edit("a.sh", "one\ntwo", "$& one\n1.5\ntwo"), write("b.sh", "new\nlines\n"));
    expect(content("a.sh")).toBe("\uFEFF$& one\r\n1.5\r\ntwo\r\n");
    expect(content("b.sh")).toBe("\uFEFFnew\r\nlines\r\n");
    expect(["a.sh", "b.sh"].map((name) => statSync(at(name)).mode & 0o777)).toEqual([0o755, 0o755]);
  });

  test("leaves a file that is not UTF-8 as it is", async () => {
    const bytes = Buffer.from("café au lait", "latin1");
    const { turn, at } = await toolsOn({ "a.txt": bytes });
    const results = await turn(edit("a.txt", "lait", "thé"), write("a.txt", "new"));
    expect(results).toMatchObject([refusal("not UTF-8"), refusal("not UTF-8")]);
    expect(readFileSync(at("a.txt"))).toEqual(bytes);
  });

  test("replaces a file only once all of it has been seen, under whichever name", async () => {
    const { use, at, content } = await toolsOn({ "a.txt": numbers(10) });
    symlinkSync("a.txt", at("alias"));
    await use(read("./a.txt", { limit: 4 }));
    await use(read("a.txt", { offset: 6 }));
    expect(await use(write("alias", "short\n"))).toMatchObject(refusal("only part of a.txt"));
    expect(content("a.txt")).toBe(numbers(10));
    await use(read("a.txt", { offset: 5, limit: 1 }));
    await use(write("alias", "short\n"));
    expect(content("a.txt")).toBe("short\n");
  });

  test("creates directories, deletes a link and not its target, and warns of an ignored path", async () => {
    const { use, at, content } = await toolsOn({ "a.txt": "a" });
    symlinkSync("a.txt", at("alias"));
    expect((await use(write("..new/deep/b.txt", "b\n"))).output).toBe("Created ..new/deep/b.txt (1 lines).");
    expect((await use(write("dist/c.txt", "c"))).output).toContain("will not be committed");
    await use(remove("alias"));
    expect([existsSync(at("alias")), content("a.txt")]).toEqual([false, "a"]);
    expect(await use(remove("..new"))).toMatchObject(refusal("is a directory"));
  });

  test("has no way out of the checkout or into git's data", async () => {
    const outside = tempDir();
    writeFiles(outside, { "private.txt": "private text" });
    const { turn, at } = await toolsOn({ "sub/a.txt": "" });
    symlinkSync(outside, at("dir-link"));
    symlinkSync(join(outside, "private.txt"), at("file-link"));
    symlinkSync(join(outside, "new.txt"), at("dangling"));
    symlinkSync("loop", at("loop"));
    const direct = [
      "../new.txt",
      "sub/../../new.txt",
      join(outside, "private.txt"),
      "dir-link/private.txt",
      "dir-link/new/deep.txt",
      ".git",
      "sub/.GIT/hooks/pre-commit",
      "a\0b",
    ];
    const calls = [...direct, "file-link", "dangling", "loop"].flatMap((path) => [
      read(path),
      write(path, "changed"),
      edit(path, "private", "changed"),
      call("list_files", { path }),
    ]);
    const results = await turn(...calls, ...direct.map(remove));
    expect(results.filter(({ failed }) => !failed)).toEqual([]);
    expect((await turn(call("search", { pattern: "private" })))[0].output).toBe("No matches.");
    expect(readdirSync(outside)).toEqual(["private.txt"]);
    expect(readFileSync(join(outside, "private.txt"), "utf8")).toBe("private text");
  });
});

describe("commands", () => {
  test("run in the sub-project, with capped output and a deadline", async () => {
    const { use } = await toolsOn({ "app/marker": "" }, { settings: { directory: "app" } });
    expect(await use(run("ls; exit 3"))).toMatchObject({ failed: true, output: "Exit code 3.\nmarker" });
    const { output } = await use(run("seq 100000"));
    expect(output).toMatch(/^Exit code 0.\n1\n2\n.*left out.*\n100000$/s);
    expect(output.length).toBeLessThan(17_000);
    const slow = call("run_command", { command: "sleep 60", timeout_seconds: 1 });
    expect(await use(slow)).toMatchObject(refusal("Stopped after 1 s"));
  });

  test("dependencies are installed only when one is read or a command runs", async () => {
    const command = "mkdir -p node_modules/dep && echo types > node_modules/dep/index.d.ts";
    const install = { command, manager: null, directory: "." };
    const { use, at } = await toolsOn({ "package.json": "{}" }, { settings: { install } });
    await use(read("package.json"));
    expect(existsSync(at("node_modules"))).toBe(false);
    expect((await use(read("node_modules/dep/index.d.ts"))).output).toBe("1\ttypes");
  });

  test("still run when the install fails, and say so", async () => {
    const install = { command: "echo no such package; exit 1", manager: null, directory: "." };
    const { use } = await toolsOn({}, { settings: { install } });
    expect((await use(run("echo ran"))).output).toMatch(/dependencies failed:\nno such package.*ran$/s);
  });
});

describe("finish", () => {
  test("runs last, and is refused beside a failed edit but not beside a failed command", async () => {
    const { turn } = await toolsOn({ "a.txt": "a" });
    expect(await turn(finish(), edit("a.txt", "zzz", "b"))).toMatchObject([
      refusal("an edit in the same reply failed"),
      refusal("not found"),
    ]);
    expect((await turn(finish(), call("write_file", { path: "a.txt" })))[0].failed).toBe(true);
    expect((await turn(finish(), run("false"), read("missing")))[0].failed).toBe(false);
  });

  test("an agent that only reads cannot edit or run", async () => {
    const { turn, content } = await toolsOn({ "a.txt": "a" }, { edits: false });
    const results = await turn(write("a.txt", "b"), run("echo b > a.txt"));
    expect(results).toMatchObject([
      refusal("no tool named write_file"),
      refusal("no tool named run_command"),
    ]);
    expect(content("a.txt")).toBe("a");
  });
});
