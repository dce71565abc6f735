import { openRepository } from "../../src/workspace/repository.ts";
import { openWorkspace } from "../../src/workspace/workspace.ts";

const { home, sandbox, command } = JSON.parse(process.argv[2]!);
const workspace = await openWorkspace({
  repository: await openRepository(process.cwd(), process.env),
  home,
  env: process.env,
  settings: { directory: ".", remote: null, install: null, sandbox },
});
const checkout = await workspace.lease({
  commit: "HEAD",
  base: "HEAD",
  signal: new AbortController().signal,
});
console.log(checkout.root);
setInterval(() => {}, 60_000);
if (command) await checkout.run(command, { timeoutMs: 120_000 });
