import { describe, expect, it } from "vitest";
import { edit, finish, rejection, reply, run } from "../support/models.ts";
import { claude, command, inOrder, setUp } from "./harness.ts";

const grow = "truncate -s 101M big.bin; echo kept > b.txt";
const badKey = rejection(401, "invalid x-api-key");

describe("a change too large for a snapshot", () => {
  it("is reported to every kind of agent, which can finish only without it", async () => {
    const { runAs, requests } = await setUp(
      inOrder(reply(run(grow)), reply(finish()), reply(run("rm big.bin"), finish())),
    );
    expect((await runAs()).file("b.txt")).toBe("kept");
    expect(requests.slice(1).map(({ toolResults }) => toolResults[0])).toEqual(
      Array(2).fill(expect.stringContaining("the largest being big.bin")),
    );
    const program = await runAs(
      command(`if grep -q "largest being big.bin"; then rm big.bin; else ${grow}; fi`),
    );
    expect(program.file("b.txt")).toBe("kept");
    expect(program.log).toEqual([expect.stringContaining("could not be saved"), "finish (failed)", "finish"]);
  });

  it("is rebuilt once in each new attempt, and the model must check it before it finishes", async () => {
    const { runAs, retry, requests } = await setUp(
      inOrder(
        reply(run("echo saved >> a.txt")),
        reply(run("truncate -s 101M big.bin; echo once >> a.txt")),
        badKey,
        reply(edit("a.txt", "two", "2")),
        reply(run("echo again >> a.txt")),
        badKey,
        reply(run("rm big.bin"), finish()),
        badKey,
        reply(run("echo last >> a.txt"), finish()),
      ),
    );
    const stopped = await runAs();
    expect(stopped.reason.message).toContain("too large to save");
    const saved = await retry(await retry(stopped));
    expect(saved.reason.message).not.toContain("too large to save");
    expect(saved.log).toContain("run_command rm big.bin, finish (failed)");
    expect(requests.at(-1).toolResults[1]).toContain("They were rebuilt");
    expect((await retry(saved)).file("a.txt")).toBe("one\n2\nsaved\nonce\nagain\nlast");
  });

  it("has a program told to look at its files, even if it then crashes", async () => {
    const program = `case "$(cat)" in
      *"You were interrupted"*) mkdir $HOME/crashed 2>/dev/null && exit 1; echo told > b.txt;;
      *big.bin*) if mkdir $HOME/refused; then echo "API Error: 401 invalid x-api-key"; exit 1; fi;;
      *) ${grow};;
    esac`;
    const { runAs, retry } = await setUp(() => badKey);
    const result = await retry(await runAs(command(program)));
    expect(result.calls.map(({ outcome }) => outcome)).toEqual(["ok", "rejected", "crashed", "ok"]);
    expect(result.file("b.txt")).toBe("told");
  });

  it("has a model told when it takes over from a program", async () => {
    const { runAs, retry, requests } = await setUp(() => reply(finish()));
    const stopped = await runAs(command(`${grow}; echo "API Error: 401 invalid x-api-key"; exit 1`));
    expect((await retry(stopped, { input: claude })).status).toBe("passed");
    expect(requests.map(({ toolResults }) => toolResults[0])).toEqual([
      undefined,
      expect.stringContaining("Check your changes"),
    ]);
  });
});
