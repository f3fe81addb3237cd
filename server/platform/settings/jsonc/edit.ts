// Changes values in a JSON text, and leaves its comments and layout as they are.
// The library's own `modify` deletes the comments beside what it removes, and moves those beside what it adds.

import { isDeepStrictEqual } from 'node:util';
import { applyEdits, createScanner, findNodeAtOffset, type Node } from 'jsonc-parser';
import { isObject } from '../../../../shared/util/is-object.ts';
import { propertiesOf, treeOf, valueIn } from './read.ts';

const endOf = ({ offset, length }: Node): number => offset + length;
const lineStart = (text: string, offset: number): number => text.slice(0, offset).lastIndexOf('\n') + 1;
const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, offset)))?.[0] ?? '';
const lineBreakOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? '\n';
const stepOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

const print = (text: string, value: unknown, indent: string): string =>
  JSON.stringify(value, null, stepOf(text)).replaceAll('\n', lineBreakOf(text) + indent);

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Takes out a value with its key and its comma, and its line if nothing else is on it. */
export function remove(text: string, value: Node): string {
  const node = value.parent?.type === 'property' ? value.parent : value;
  const previous = node.parent?.children?.findLast(({ offset }) => offset < node.offset);
  const comma = commaAfter(text, node) ?? (previous && commaAfter(text, previous));
  const rest = comma === undefined ? text : text.slice(0, comma) + text.slice(comma + 1);
  const start = comma !== undefined && comma < node.offset ? node.offset - 1 : node.offset;
  const before = rest.slice(0, start);
  const after = rest.slice(start + node.length).replace(/^[ \t]+/, '');
  return (/^[\r\n]/.test(after) ? before.replace(/(\r?\n)?[ \t]*$/, '') : before) + after;
}

/** Adds a last item to a list or, with a `key`, a last property to an object. */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const last = container.children?.at(-1);
  const hasTrailingComma = last && commaAfter(text, last) !== undefined;
  const close = endOf(container) - 1;
  const offset = text.slice(0, close).trimEnd().length;
  const outer = indentAt(text, container.offset);
  const isOneLine = !/[\r\n]/.test(text.slice(container.offset, close));
  const indent = last ? indentAt(text, last.offset) : outer + stepOf(text);
  const name = key === undefined ? '' : `${JSON.stringify(key)}: `;
  let content =
    last && isOneLine
      ? ` ${name}${JSON.stringify(value)}`
      : lineBreakOf(text) + indent + name + print(text, value, indent);
  if (hasTrailingComma) content += ',';
  if (!last && isOneLine) content += lineBreakOf(text) + outer;
  const comma = last && !hasTrailingComma ? [{ offset: endOf(last), length: 0, content: ',' }] : [];
  return applyEdits(text, [...comma, { offset, length: 0, content }]);
}

/** Sets one property of an object or one item of a list. Of two properties with one name, the last counts. */
export function put(text: string, container: Node, key: string | number, value: unknown): string {
  const child = typeof key === 'number' ? container.children?.[key] : new Map(propertiesOf(container)).get(key);
  return child ? assign(text, child, value) : append(text, container, value, typeof key === 'number' ? undefined : key);
}

/** Makes `node` hold `value`, by changing only the parts that differ. */
function assign(text: string, node: Node, value: unknown): string {
  if (isDeepStrictEqual(valueIn(node), value)) return text;
  let wanted: [string | number, unknown][];
  let firstUnwanted: (container: Node) => Node | undefined;
  if (node.type === 'object' && isObject(value)) {
    wanted = Object.entries(value);
    firstUnwanted = (object) => propertiesOf(object).find(([key]) => !Object.hasOwn(value, key))?.[1];
  } else if (node.type === 'array' && Array.isArray(value)) {
    wanted = [...value.entries()];
    firstUnwanted = ({ children = [] }) =>
      children.find((item) => !value.some((kept) => isDeepStrictEqual(kept, valueIn(item)))) ?? children[value.length];
  } else {
    const content = print(text, value, indentAt(text, node.offset));
    return applyEdits(text, [{ offset: node.offset, length: node.length, content }]);
  }
  let edited = text;
  // An edit inside a node moves all that follows, but not the node's start.
  const current = (): Node => findNodeAtOffset(treeOf(edited) as Node, node.offset) as Node;
  for (let gone = firstUnwanted(node); gone; gone = firstUnwanted(current())) edited = remove(edited, gone);
  for (const [key, item] of wanted) edited = put(edited, current(), key, item);
  return edited;
}

/** The text with an empty object, if it has only comments or nothing at all. */
export const withRoot = (text: string): string => (treeOf(text) ? text : `${text.trimEnd()}\n{}\n`.trimStart());

/** Makes the whole text hold `value`. Properties that are undefined are left out. */
export function withValue(text: string, value: unknown): string {
  const whole = withRoot(text);
  return assign(whole, treeOf(whole) as Node, JSON.parse(JSON.stringify(value)));
}
