import { launch } from "../bin/launch.ts";

await launch(["worker", "--queues", "agent", ...process.argv.slice(2)]);
