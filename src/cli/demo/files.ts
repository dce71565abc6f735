import { join } from "node:path";
import { examplesFolder } from "../../client/own-files.ts";

export const SAMPLE_PROJECT = join(examplesFolder, "demo/project");

/** One folder per task: its `answers.yaml`, and the files that each `iteration-N` writes. */
export const SCRIPT = join(examplesFolder, "demo/script");
