// Writes one field of a header. All the rest of the file stays as it is, character for character.
import { isDeepStrictEqual } from 'node:util';
import type { Document, Node, Pair, ParsedNode, YAMLMap, YAMLSeq } from 'yaml';
import { fieldOf } from '../../loader/fields.ts';
import { readDocument, yamlPackage } from '../../loader/header.ts';

export type Value = string | string[] | Record<string, boolean>;

const yaml = yamlPackage();

/** The key under which the header has this field, however it is spelled. */
export const keyIn = (text: string, field: string): string | undefined =>
  Object.keys(readDocument(text).header.values).find((key) => fieldOf(key) === field);

function scalarLike(old: unknown, value: string): Node {
  const node = new yaml.Scalar(value);
  if (yaml.isScalar(old) && old.type?.startsWith('BLOCK')) return Object.assign(node, { type: old.type });
  if (value.includes('\n')) return Object.assign(node, { type: 'QUOTE_DOUBLE' });
  // An empty value has quotes only because it must.
  return Object.assign(node, { type: yaml.isScalar(old) && old.value ? old.type : undefined });
}

/** Items that stay keep their comments. One above an item that goes may head a group, so it moves down. */
function updateList(list: YAMLSeq<Node>, names: string[]): Node {
  const old = new Map(list.items.map((item) => [String(item), item]));
  for (const [index, item] of list.items.entries()) {
    const next = list.items[index + 1];
    if (next && item.commentBefore && !names.includes(String(item)))
      next.commentBefore = [item.commentBefore, next.commentBefore].filter(Boolean).join('\n');
  }
  list.items = names.map((name) => old.get(name) ?? scalarLike(list.items[0], name));
  return list;
}

function updateMap(map: YAMLMap, flags: Record<string, boolean>): Node {
  map.items = map.items.filter(({ key }) => Object.hasOwn(flags, String(key)));
  for (const [name, on] of Object.entries(flags)) map.set(name, on);
  return map;
}

/** The value in the style of the old one. A list that was a string with commas stays such a string. */
function nodeLike(old: unknown, value: Value, document: Document): Node {
  if (typeof value === 'string') return scalarLike(old, value);
  if (yaml.isSeq<Node>(old) && Array.isArray(value)) return updateList(old, value);
  if (yaml.isMap(old) && !Array.isArray(value)) return updateMap(old, value);
  const staysString = yaml.isScalar(old) && old.value && Array.isArray(value) && value.length > 0;
  return staysString ? scalarLike(old, value.join(', ')) : document.createNode(value, { flow: true });
}

/** `key: value` as YAML. `written` is how it stood before, and sets the layout of a list. */
function entryOf(key: string, old: unknown, value: Value, written = ''): string {
  const isWrapped = yaml.isCollection(old) && old.flow && written.includes('\n');
  const document = new yaml.Document({});
  // A comment after the value is outside the text that is replaced.
  document.set(key, Object.assign(nodeLike(old, value, document), { comment: undefined }));
  return document
    .toString({
      lineWidth: isWrapped ? 80 : 0,
      trailingComma: /,\s*[\]}]$/.test(written),
      doubleQuotedMinMultiLineLength: Infinity,
      flowCollectionPadding: /^[^\n[{]*[[{] /.test(written),
      indent: /\n( +)\S/.exec(written)?.[1]?.length ?? 2,
      indentSeq: !written.includes('\n-'),
    })
    .trimEnd();
}

/**
 * Changes the lines of a header, which start with its `---`. `valid` is the same header after the loader's repairs.
 * Those move no line, and leave what follows a value as it is.
 */
function withEntry(lines: string[], valid: string, key: string, value: Value): string[] {
  const { contents } = yaml.parseDocument(valid);
  if (!yaml.isMap(contents) || contents.flow) throw new Error('its header is not lines of the form "key: value"');
  const pairs = contents.items as Pair<ParsedNode, ParsedNode | null>[];
  const lineAt = (offset: number): number => valid.slice(0, offset).split('\n').length - 1;
  const index = pairs.findIndex((pair) => String(pair.key) === key);
  const [pair, next] = [pairs[index], pairs[index + 1]];
  const margin = /^\s*/.exec(lines[lineAt(pairs[0]?.key.range[0] ?? 0)] ?? '')?.[0] ?? '';
  const indented = (entry: string): string[] => entry.split('\n').map((line) => line && margin + line);
  if (!pair) return [...lines, ...indented(entryOf(key, undefined, value))];

  const start = pair.key.range[0];
  const written = valid.slice(start, (pair.value ?? pair.key).range[1]).trimEnd();
  const rest = valid.slice(start + written.length, next?.key.range[0]);
  // A repair leaves blank the further lines of a description, so they are looked for in the file.
  const last = rest.trim()
    ? lineAt(start + written.length)
    : lines.slice(0, next && lineAt(next.key.range[0])).findLastIndex((line) => line.trim());
  const lineStart = valid.slice(valid.lastIndexOf('\n', start), start);
  const entry = indented(entryOf(key, pair.value, value, written.replaceAll(lineStart, '\n')));
  // On a block, the comment follows the `|` or `>`.
  const isBlock = yaml.isScalar(pair.value) && pair.value.type?.startsWith('BLOCK');
  entry[0] += isBlock ? (/^.*?(\s+#.*)/.exec(written)?.[1] ?? '') : '';
  entry[entry.length - 1] += /^.*/.exec(rest)?.[0] ?? '';
  return lines.toSpliced(lineAt(start), last - lineAt(start) + 1, ...entry);
}

/** `text` has `\n` for line ends. Throws where the field cannot be written alone. */
export function setField(text: string, field: string, value: Value): string {
  const key = keyIn(text, field) ?? field;
  const before = readDocument(text).header;
  const lines = text.split('\n');
  const first = lines.findIndex((line) => line.trim());
  const count = before.yaml.split('\n').length;
  const header = withEntry(lines.slice(first, first + count), before.yaml, key, value);
  const changed = lines.toSpliced(first, count, ...header).join('\n');
  const others = (values: object) => ({ ...values, [key]: undefined });
  if (isDeepStrictEqual(others(readDocument(changed).header.values), others(before.values))) return changed;
  throw new Error('other fields would change with it');
}
