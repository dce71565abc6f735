import { launch } from "../bin/launch.ts";

await launch(["worker", "--queues", "default", ...process.argv.slice(2)]);
