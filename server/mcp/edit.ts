// Changes one server in the user's mcp.json, and leaves the rest of the text as it is.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, createScanner, getNodePath, getNodeValue, type JSONPath, modify, type Node } from 'jsonc-parser';
import type { McpEntry } from '../../shared/api-mcp.ts';
import { Refusal } from '../../shared/refusal.ts';
import { messageOf } from '../../shared/text.ts';
import { DataFolder } from '../data/data-folder.ts';
import { checkName, parseConfig, propertiesOf } from './config.ts';
import { unhide } from './credentials.ts';
import { FIELDS, fieldOf, readEntry } from './entry.ts';

const slotOf = (text: string, name: string): Node | undefined =>
  parseConfig(text).slots.find((slot) => slot.name === name)?.node;

const set = (text: string, path: JSONPath, value: unknown): string =>
  applyEdits(text, modify(text, path, value, { formattingOptions: { insertSpaces: !/^\t/m.test(text), tabSize: 2 } }));

/** Takes out a value with its key and its comma. The library's own removal takes its neighbours' comments too. */
function cut(text: string, value: Node): string {
  const node = value.parent?.type === 'property' ? value.parent : value;
  const commaAfter = ({ offset, length }: Node): number | undefined => {
    const scanner = createScanner(text, true);
    scanner.setPosition(offset + length);
    scanner.scan();
    return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
  };
  const previous = node.parent?.children?.findLast(({ offset }) => offset < node.offset);
  const comma = commaAfter(node) ?? (previous && commaAfter(previous));
  const before = text.slice(0, node.offset);
  const start = before.trimEnd().includes('//', before.trimEnd().lastIndexOf('\n'))
    ? node.offset
    : before.trimEnd().length;
  const edits = [{ offset: start, length: node.offset + node.length - start, content: '' }];
  return applyEdits(text, comma === undefined ? edits : [...edits, { offset: comma, length: 1, content: '' }]);
}

/** The entry as it is written, or nothing of it if it cannot be used. */
function storedIn(node?: Node): McpEntry {
  try {
    return readEntry(node && getNodeValue(node));
  } catch {
    return {};
  }
}

function withServer(text: string, name: string, entry: McpEntry): string {
  const node = slotOf(text, name);
  if (node?.type !== 'object') {
    const rest = node ? cut(text, node) : text;
    const [container] = parseConfig(rest).containers;
    const path = container ? getNodePath(container) : ['mcpServers'];
    if (container?.type === 'array') return set(rest, [...path, -1], { id: name, ...entry });
    return set(rest, [...path, name], entry);
  }
  const stored = storedIn(node);
  const isMended = !stored.command && !stored.url;
  const changed = FIELDS.filter((field) => isMended || !isDeepStrictEqual(stored[field], entry[field]));
  const switches = isMended || !stored.url !== !entry.url;
  const isStale = (key: string): boolean => {
    const field = fieldOf(key);
    if (!field) return switches && ['type', 'transport', 'envFile'].includes(key);
    return changed.includes(field) && (key !== field || entry[field] === undefined);
  };
  const stale = (now: string) => propertiesOf(slotOf(now, name)).find(([key]) => isStale(key))?.[1];
  let edited = text;
  for (let value = stale(edited); value; value = stale(edited)) edited = cut(edited, value);
  return changed
    .filter((field) => entry[field] !== undefined)
    .reduce((now, field) => set(now, [...getNodePath(node), field], entry[field]), edited);
}

function rewrite(file: string, change: (text: string) => string): void {
  // The file may be a link into a collection of dotfiles.
  const real = existsSync(file) ? realpathSync(file) : file;
  const folder = new DataFolder(dirname(real));
  try {
    const text = change(folder.read(basename(real)) ?? '');
    parseConfig(text);
    folder.write(basename(real), text);
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal('invalid', `${file} was not changed: ${messageOf(error)}`);
  }
}

export const saveServer = (file: string, name: string, given: McpEntry, secrets: readonly string[]): void =>
  rewrite(file, (text) => {
    checkName(name);
    return withServer(text, name, readEntry(unhide(given, storedIn(slotOf(text, name)), secrets)));
  });

export const removeServer = (file: string, name: string): void =>
  rewrite(file, (text) => {
    const node = slotOf(text, name);
    if (!node) throw new Refusal('not_found', `${file} has no such server.`);
    return cut(text, node);
  });
