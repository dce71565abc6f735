import { launch } from "../bin/launch.ts";

await launch(["worker", ...process.argv.slice(2)]);
