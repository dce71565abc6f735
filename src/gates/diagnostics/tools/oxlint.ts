import { blocksOf, capturesOf, lineNumber, type Parser } from "../parser.ts";

const HEADER = /^ {2}([×x⚠!]) (?:([\w@/-]+\([\w/-]+\)): )?(.*)$/;
const PLACE = /^ +(?:╭─|,-)\[(.+?):(\d+):\d+\]$/;
const UNIX = /^(\S.*?):(\d+):\d+: (.*) \[(Error|Warning)(?:\/(\S+))?\]$/;
const COMPACT = /^(\S.*?):(\d+):\d+: (error|warning) ([\w@/-]+\([\w/-]+\)): (.*)$/;

export const oxlint: Parser = {
  command: /\boxlint\b/,
  parse(lines, locate) {
    const drawn = blocksOf(lines, HEADER, /^\S/).flatMap(({ head: [mark = "", code, message], body }) => {
      const [path, line] = capturesOf(body, PLACE)[0] ?? [];
      return path === undefined ? [] : [{ path, line, code, message, warning: "⚠!".includes(mark) }];
    });
    const unix = capturesOf(lines, UNIX).map(([path, line, message, severity, code]) => {
      return { path, line, code, message, warning: severity === "Warning" };
    });
    const compact = capturesOf(lines, COMPACT).map(([path, line, severity, code, message]) => {
      return { path, line, code, message, warning: severity === "warning" };
    });
    return [...drawn, ...unix, ...compact].map(({ path, line, code = null, message = "", warning }) => {
      return { file: locate(path), line: lineNumber(line), code, message, warning };
    });
  },
};
