import { fileURLToPath } from "node:url";
import { quote } from "../../src/config/shell.ts";

const script = fileURLToPath(new URL("acp-agent.mjs", import.meta.url));

/** The command line of the test agent, playing these acts. */
export const acpCommand = (play: object, path = script) =>
  `node ${quote(path)} ${quote(JSON.stringify(play))}`;
