import { stripVTControlCharacters } from "node:util";

/** What one package's script printed. */
export interface Section {
  /** The folder that it ran in, where the output says. */
  directory: string | undefined;
  readonly lines: string[];
}

// Short lines keep every pattern's work in proportion to the output.
const LINE_HEAD = 800;
const LINE_TAIL = 200;

const PNPM_START = /^(\S{1,200}) ([\w:.-]{1,80})\$ /;
const TURBO_START = /^(\S{1,200}): cache (?:miss|hit|bypass)/;
const SCRIPT_BANNER = /^> \S+@\S* \S+(?: (\/.*))?$/;
const NAMES_DIRECTORY = /^(?:npm (?:error|ERR!) path| RUN {2}v\S+|rootdir:) (\/.*)$/;

/** Lines without colour, of bounded length. */
export function linesOf(output: string): string[] {
  return output.split(/\r\n|\r|\n/).map((raw) => {
    const line = stripVTControlCharacters(raw).trimEnd();
    return line.length > LINE_HEAD + LINE_TAIL
      ? `${line.slice(0, LINE_HEAD)}…${line.slice(-LINE_TAIL)}`
      : line;
  });
}

/** Untangles the packages of a workspace, whose lines pnpm and Turborepo prefix and interleave. */
export function sectionsOf(lines: readonly string[]): Section[] {
  const sections: Section[] = [];
  const byPrefix = new Map<string, Section>();
  const open = (prefix: string, directory: string | undefined): Section => {
    const section = { directory, lines: [] };
    sections.push(section);
    byPrefix.set(prefix, section);
    return section;
  };

  for (const line of lines) {
    const pnpm = PNPM_START.exec(line);
    if (pnpm) open(`${pnpm[1]} ${pnpm[2]}`, pnpm[1]);
    const turbo = TURBO_START.exec(line);
    if (turbo?.[1]) open(turbo[1], undefined);

    const label = line.slice(0, Math.max(0, `${line} `.indexOf(": ")));
    const prefix = byPrefix.has(label) ? label : "";
    const text = prefix === "" ? line : line.slice(prefix.length + 2);
    const current = byPrefix.get(prefix);
    const banner = SCRIPT_BANNER.exec(text);
    const section = current && !banner ? current : open(prefix, banner?.[1]);
    section.directory ??= NAMES_DIRECTORY.exec(text)?.[1];
    section.lines.push(text);
  }
  return sections;
}
