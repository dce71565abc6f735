const ADR = {
  title: "Add double",
  problem: "There is no way to double a number.",
  solution: "Add one function.",
  implementation: "Export double from double.js.",
  testing: "double.test.js calls it.",
  acceptanceCriteria: ["double(2) is 4"],
  dependencies: [],
  complexity: "low",
  confidence: 0.9,
};
const usage = {
  input_tokens: 1000,
  output_tokens: 100,
  prompt_tokens: 1000,
  completion_tokens: 100,
  total_tokens: 1100,
  promptTokenCount: 1000,
  candidatesTokenCount: 100,
  totalTokenCount: 1100,
};

/** Each CLI's shell tool, with its arguments. */
const SHELLS = {
  Bash: (command) => ({ command }),
  bash: (command) => ({ command, description: "Write the file" }),
  exec_command: (cmd) => ({ cmd }),
  run_shell_command: (command) => ({ command }),
};

const textOf = ({ content }) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");

/** Designs, writes a wrong function in so many `calls`, repairs it and approves. `seen` gathers what it noticed. */
export function answer({ messages, tools = [] }, seen, calls) {
  const say = (content) => ({ content, usage });
  const asked = messages.findLastIndex(
    (message) => message.role === "user" && textOf(message).includes("# How to answer"),
  );
  const shell = tools.map((tool) => tool.function?.name).find((name) => name in SHELLS);
  // CLIs also ask for titles and the like.
  if (asked < 0 || !shell) return say("Double numbers");

  const prompt = textOf(messages[asked]);
  if (prompt.includes('"confidence"')) return say(JSON.stringify(ADR));
  if (prompt.includes('"approval"')) return say(JSON.stringify({ approval: true, feedback: "It is right." }));
  if (prompt.includes('"advice"'))
    return say(JSON.stringify({ class: "tactical", advice: "Multiply by two." }));
  if (messages.slice(asked).filter(({ role }) => role === "tool").length >= calls)
    return say("I wrote double.js.");

  const isRepair = prompt.includes("Iteration 2 of");
  if (isRepair) seen.remembered = messages.slice(0, asked).some(({ role }) => role === "tool");
  const command = `node -e "fs.writeFileSync('double.js', 'exports.double = (n) => n * ${isRepair ? 2 : 3};')"`;
  return { toolCalls: [{ name: shell, arguments: JSON.stringify(SHELLS[shell](command)) }], usage };
}
