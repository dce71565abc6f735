// Stands in for `gh` and GitHub: pull requests live in a JSON file, and branches in a bare repository.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";

const names = ["head", "base", "state", "json", "title", "body-file"];
const { values, positionals } = parseArgs({
  options: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
  allowPositionals: true,
});
const [, command, url] = positionals;
const { FAKE_GITHUB: file, FAKE_GITHUB_REMOTE: cwd } = process.env;
const github = JSON.parse(readFileSync(file, "utf8"));
const save = () => writeFileSync(file, JSON.stringify(github));
const tip = (branch) =>
  execFileSync("git", ["rev-parse", `refs/heads/${branch}`], { cwd, encoding: "utf8" }).trim();
const refuse = (message) => {
  console.error(message);
  process.exit(1);
};

const fromHead = github.requests.filter(({ head }) => head === values.head);
if (github.fault === command) refuse("HTTP 502");
if (command === "list") {
  console.log(
    JSON.stringify(
      fromHead.map((request) => ({ headRefOid: request.headRefOid ?? tip(request.head), ...request })),
    ),
  );
} else if (command === "edit") {
  Object.assign(
    github.requests.find((request) => request.url === url),
    { base: values.base, body: readFileSync(0, "utf8") },
  );
  save();
} else {
  const { head, base, title } = values;
  if (tip(head) === tip(base)) refuse("No commits between the branches");
  const made = `https://github.example/o/r/pull/${github.requests.length + 1}`;
  github.requests.push({ url: made, state: "OPEN", head, base, title, body: readFileSync(0, "utf8") });
  save();
  if (github.fault === "crash") process.kill(process.ppid, "SIGKILL");
  console.log(made);
}
