import { launch } from "../bin/launch.ts";

// What `--detach` starts, with the id of the run.
await launch(["follow", ...process.argv.slice(2)]);
