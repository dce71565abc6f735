// npm run bench -- NAME [--json] [--rounds N]
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";

const MIN_ROUNDS = 3;
const names = readdirSync(join(import.meta.dirname, "benchmarks")).map((file) => basename(file, ".js"));

function usage(problem) {
  console.error(`${problem}\nUsage: npm run bench -- ${names.join("|")} [--json] [--rounds N]`);
  process.exit(2);
}

function readArguments() {
  const options = { json: { type: "boolean" }, rounds: { type: "string", default: `${MIN_ROUNDS}` } };
  try {
    return parseArgs({ options, allowPositionals: true });
  } catch (error) {
    return usage(error.message);
  }
}

const { values, positionals } = readArguments();
const [name] = positionals;
const rounds = Number(values.rounds);
if (positionals.length !== 1 || !names.includes(name)) usage("Name one benchmark.");
if (!Number.isInteger(rounds) || rounds < MIN_ROUNDS) usage(`A median needs at least ${MIN_ROUNDS} rounds.`);

const { default: benchmark } = await import(`./benchmarks/${name}.js`);
const rows = await benchmark({ rounds });

if (values.json) console.log(JSON.stringify(rows, null, 2));
else console.table(Object.fromEntries(rows.map(({ name: row, ...figures }) => [row, figures])));
