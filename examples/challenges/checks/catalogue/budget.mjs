import { lstatSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { report, scale } from "../shared/score.mjs";
import { startApi } from "./api.mjs";
import { sendTraffic } from "./traffic.mjs";

const allowed = Number(process.argv[2]);
const temporary = mkdtempSync(join(tmpdir(), "api-"));
process.env.TMPDIR = temporary;

const bytesIn = (folder) =>
  readdirSync(folder, { recursive: true }).reduce((sum, path) => sum + lstatSync(join(folder, path)).size, 0);
const bytesOnDisk = () => bytesIn(".") + bytesIn(temporary);

const before = bytesOnDisk();
const api = await startApi();
const { shareRight } = await sendTraffic(api);
const megabytes = ((await api.retainedBytes()) + bytesOnDisk() - before) / 2 ** 20;
const packages = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).dependencies ?? {});

report(
  packages.length > 0 ? 0 : scale(megabytes, { full: allowed, none: allowed + 4 }) * shareRight,
  `It keeps ${megabytes.toFixed(1)} MB after the load, against ${allowed}, and needs ${packages.length} packages.`,
);
