import { launch } from "../bin/launch.ts";

await launch(["worker", "--queues", "gate", ...process.argv.slice(2)]);
