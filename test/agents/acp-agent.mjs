// A small ACP agent with no dependency. Its argument is JSON: for each prompt of a conversation, a list of acts.
// The last list serves every later prompt. A prompt that holds a key of `when` takes that key's list instead.
import { execSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

const { turns = [], when = {}, forgetful = false } = JSON.parse(process.argv[2]);
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const update = (sessionId, fields) =>
  send({ method: "session/update", params: { sessionId, update: fields } });
const say = (id, text) =>
  update(id, { sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
// As with the real ones, a conversation is filed under its folder.
const file = (id) => join(process.env.HOME, `${id}${process.cwd().replaceAll("/", "-")}`);
const waiting = new Map();
let serial = 0;

async function useTool(sessionId, kind, command, prompt) {
  const toolCall = { toolCallId: `call-${serial++}`, title: command, kind };
  update(sessionId, { sessionUpdate: "tool_call", status: "pending", ...toolCall });
  const options = ["allow_always", "allow_once", "reject_once"].map((name) => ({
    kind: name,
    name,
    optionId: name,
  }));
  send({
    id: toolCall.toolCallId,
    method: "session/request_permission",
    params: { sessionId, toolCall, options },
  });
  const { optionId } = (await new Promise((resolve) => waiting.set(toolCall.toolCallId, resolve))).outcome;
  const allowed = optionId === "allow_once";
  const text = allowed
    ? execSync(command, { encoding: "utf8", env: { ...process.env, PROMPT: prompt } })
    : optionId;
  update(sessionId, {
    sessionUpdate: "tool_call_update",
    toolCallId: toolCall.toolCallId,
    status: allowed ? "completed" : "failed",
    content: [{ type: "content", content: { type: "text", text } }],
  });
}

const methods = {
  initialize: () => ({ result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } }),
  "session/new": () => ({ result: { sessionId: `session-${Date.now()}` } }),
  "session/load"({ sessionId }) {
    if (forgetful || !existsSync(file(sessionId)))
      return { error: { code: -32002, message: "No such session" } };
    update(sessionId, {
      sessionUpdate: "tool_call",
      toolCallId: "old",
      title: "replayed",
      status: "completed",
    });
    return { result: {} };
  },
  async "session/prompt"({ sessionId, prompt: [{ text }] }) {
    appendFileSync(file(sessionId), "x");
    const turn = readFileSync(file(sessionId)).length - 1;
    const acts =
      Object.entries(when).find(([mark]) => text.includes(mark))?.[1] ?? turns[turn] ?? turns.at(-1);
    for (const act of acts) {
      if (act.say) for (const piece of act.say.match(/[^]{1,7}/g)) say(sessionId, piece);
      if (act.run) await useTool(sessionId, act.kind ?? "execute", act.run, text);
      if (act.write) for (const [path, content] of Object.entries(act.write)) writeFileSync(path, content);
      if (act.cost) {
        update(sessionId, {
          sessionUpdate: "usage_update",
          used: 1,
          size: 9,
          cost: { amount: act.cost, currency: "USD" },
        });
      }
      if (act.hang) await new Promise(() => setInterval(() => {}, 1000));
      if (act.crash) {
        console.error(act.crash);
        process.exit(9);
      }
      if (act.answer) return act.answer;
    }
    return { result: { stopReason: "end_turn" } };
  },
};

createInterface(process.stdin).on("line", (line) => void receive(line));

async function receive(line) {
  const { id, method, params, result } = JSON.parse(line);
  if (method) send({ id, ...(await methods[method](params)) });
  else waiting.get(id)(result);
}
