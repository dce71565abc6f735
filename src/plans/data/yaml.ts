import { isAlias, isMap, isScalar, isSeq, LineCounter, type ParsedNode, parseDocument } from "yaml";
import { explainYamlError } from "../../config/yaml-errors.ts";
import { type Place, refusal } from "../draft.ts";
import { MAX_PLAN_BYTES } from "../limits.ts";
import type { Source } from "../source.ts";
import { type Entry, itemsOf, mapping, mappingOf, textOf, type Value } from "./value.ts";

export function parseYaml({ file, text }: Source): Value {
  const lineCounter = new LineCounter();
  const placeOf = (offset: number): Place => ({ file, line: lineCounter.linePos(offset).line });
  const { contents, errors } = parseDocument(text, {
    schema: "failsafe",
    lineCounter,
    prettyErrors: false,
    uniqueKeys: false,
  });
  const [error] = errors;
  if (error) throw refusal(placeOf(error.pos[0]), `this is not valid YAML. ${explainYamlError(error, text)}`);

  const anchors = new Map<string, { value: Value; size: number }>();
  let aliasedSize = 0;

  function convert(node: ParsedNode | null, parent: Place): Value {
    if (!node) return { kind: "scalar", at: parent, text: "" };
    const at = placeOf(node.range[0]);
    if (isAlias(node)) return expand(node.source, at);
    const sizeBefore = aliasedSize;
    const value = convertContent(node, at);
    const size = node.range[1] - node.range[0] + aliasedSize - sizeBefore;
    if (node.anchor) anchors.set(node.anchor, { value, size });
    return value;
  }

  function expand(name: string, at: Place): Value {
    const anchor = anchors.get(name);
    if (!anchor) throw refusal(at, `no anchor &${name} comes before this. If it is text, quote it.`);
    aliasedSize += anchor.size;
    if (aliasedSize > MAX_PLAN_BYTES) {
      throw refusal(at, "aliases expand this plan past its size limit. Use fewer.");
    }
    return anchor.value;
  }

  function convertContent(node: ParsedNode, at: Place): Value {
    if (isSeq<ParsedNode>(node)) {
      return { kind: "list", at, items: node.items.map((item) => convert(item, at)) };
    }
    if (isMap<ParsedNode, ParsedNode | null>(node)) {
      const entries = node.items.map(({ key, value }): Entry => [
        textOf(convert(key, at), "a key"),
        convert(value, at),
      ]);
      return mapping(withMergesApplied(entries), at);
    }
    // "Fix issue #12" would silently lose its end.
    if (isScalar(node) && node.type === "PLAIN" && /^\d/.test(node.comment ?? "")) {
      throw refusal(at, 'YAML reads "#" as the start of a comment. Put this value in quotes.');
    }
    const isNull = isScalar(node) && node.type === "PLAIN" && /^(?:null|~)$/i.test(node.source);
    return { kind: "scalar", at, text: isNull ? "" : String(node.toJSON() ?? "") };
  }

  return convert(contents, { file, line: 1 });
}

function withMergesApplied(entries: readonly Entry[]): readonly Entry[] {
  const merge = entries.find(([key]) => key === "<<");
  if (!merge) return entries;
  const inherited = itemsOf(merge[1]).flatMap((item) => mappingOf(item, "*defaults").entries);
  const own = entries.filter((entry) => entry !== merge);
  return [...new Map([...inherited.toReversed(), ...own])];
}
