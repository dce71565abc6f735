import { existsSync } from "node:fs";
import { readFile, readdir } from "node:fs/promises";
import { join } from "node:path";
import { glob } from "tinyglobby";
import { parse } from "yaml";
import { z } from "zod";
import { call, finish, type Question, type ToolCall, write } from "../../testing/model.ts";
import { SAMPLE_PROJECT, SCRIPT } from "./files.ts";

type Turn = readonly ToolCall[];

const Answers = z.object({
  design: z.looseObject({}),
  /** One for each iteration. */
  summaries: z.array(z.string()),
  advice: z.string(),
  feedback: z.string(),
});

/** The script keeps no state, so tasks may run side by side and a turn may be asked for twice. */
export async function scriptedReply(question: Question): Promise<Turn> {
  const reply = (await conversation(question))[question.turn];
  if (!reply) throw new Error("The script has no further reply for this step.");
  return reply;
}

async function conversation({ opening, finishFields }: Question): Promise<Turn[]> {
  const folder = await taskFolder(opening);
  const answers = Answers.parse(parse(await readFile(join(folder, "answers.yaml"), "utf8")));

  if (finishFields.includes("confidence")) return [[read("src/http.ts")], [finish(answers.design)]];
  if (finishFields.includes("advice")) return [[finish({ class: "tactical", advice: answers.advice })]];
  if (finishFields.includes("approval"))
    return [[finish({ approval: true, feedback: answers.feedback, suggestions: [] })]];

  const asked = /^Iteration (\d+) of \d+/m.exec(opening)?.[1];
  if (!asked) throw new Error("The script does not know this step.");
  const iteration = Math.min(Number(asked), answers.summaries.length);
  return [...(await edits(folder, iteration)), [finish({ summary: answers.summaries[iteration - 1] })]];
}

async function taskFolder(opening: string): Promise<string> {
  const tasks = await readdir(SCRIPT);
  const task = /Task-\d+/.exec(opening)?.[0];
  if (!task || !tasks.includes(task)) throw new Error(`The script covers only ${tasks.join(", ")}.`);
  return join(SCRIPT, task);
}

/** As a real model would, it reads a file before replacing it. */
async function edits(folder: string, iteration: number): Promise<Turn[]> {
  const source = join(folder, `iteration-${iteration}`);
  const before = iteration > 1 ? join(folder, `iteration-${iteration - 1}`) : SAMPLE_PROJECT;
  const paths = (await glob("**", { cwd: source })).toSorted();
  const reads = paths.filter((path) => existsSync(join(before, path))).map(read);
  const writes = await Promise.all(
    paths.map(async (path) => write(path, await readFile(join(source, path), "utf8"))),
  );
  return reads.length > 0 ? [reads, writes] : [writes];
}

function read(path: string): ToolCall {
  return call("read_file", { path });
}
