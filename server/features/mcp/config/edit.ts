// Changes one server in the user's mcp.json, and leaves the rest of the text as it is.

import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type Node } from 'jsonc-parser';
import type { McpEntry } from '../../../../shared/api/mcp.ts';
import { Refusal } from '../../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../../shared/util/text.ts';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { append, put, remove, withRoot } from '../../../platform/settings/jsonc/edit.ts';
import { editJsonFile } from '../../../platform/settings/jsonc/file.ts';
import { propertiesOf, treeOf } from '../../../platform/settings/jsonc/read.ts';
import { checkName, followConfig, parseConfig } from './config.ts';
import { hide, unhide } from './credentials.ts';
import { FIELDS, fieldOf, readEntry } from './entry.ts';

const slotOf = (text: string, name: string): Node | undefined =>
  parseConfig(text).slots.find((slot) => slot.name === name)?.node;

/** The entry as it is written, or an empty one if it is faulty. */
const storedIn = (node?: Node): McpEntry => unlessFails(() => readEntry(node && getNodeValue(node))) ?? {};

function withServer(text: string, name: string, entry: McpEntry): string {
  const node = slotOf(text, name);
  if (node?.type !== 'object') {
    const rest = node ? remove(text, node) : withRoot(text);
    const [container] = parseConfig(rest).containers;
    if (!container) return put(rest, treeOf(rest) as Node, 'mcpServers', { [name]: entry });
    return container.type === 'array'
      ? append(rest, container, { id: name, ...entry })
      : append(rest, container, entry, name);
  }
  const stored = storedIn(node);
  const wasUnusable = !stored.command && !stored.url;
  const changed = FIELDS.filter((field) => wasUnusable || !isDeepStrictEqual(stored[field], entry[field]));
  const changesTransport = wasUnusable || Boolean(stored.url) !== Boolean(entry.url);
  const isStale = (key: string): boolean => {
    const field = fieldOf(key);
    if (!field) return changesTransport && ['type', 'transport', 'envFile'].includes(key);
    return changed.includes(field) && (key !== field || entry[field] === undefined);
  };
  const firstStale = (now: string) => propertiesOf(slotOf(now, name)).find(([key]) => isStale(key))?.[1];
  let edited = text;
  for (let value = firstStale(edited); value; value = firstStale(edited)) edited = remove(edited, value);
  return changed
    .filter((field) => entry[field] !== undefined)
    .reduce((now, field) => put(now, slotOf(now, name) as Node, field, entry[field]), edited);
}

export const saveServer = (file: string, name: string, given: McpEntry, secrets: readonly string[]): void =>
  editJsonFile(file, (text) => {
    checkName(name);
    return withServer(text, name, readEntry(unhide(given, storedIn(slotOf(text, name)), secrets)));
  });

export const removeServer = (file: string, name: string): void =>
  editJsonFile(file, (text) => {
    const node = slotOf(text, name);
    if (!node) throw new Refusal('not_found', `${file} has no such server.`);
    return remove(text, node);
  });

export type ServerEditor = ReturnType<typeof serverEditor>;

const textOf = (name: string, entry: McpEntry): string =>
  `${JSON.stringify({ mcpServers: { [name]: entry } }, null, 2)}\n`;

/** One server of the user's file as a text of its own, for an agent to read and propose. */
export function serverEditor(file: string, secrets: () => readonly string[]) {
  const config = followConfig(file);

  function read(name: string): string | undefined {
    const entry = config().entries.get(name);
    return entry && textOf(name, hide(entry, secrets()));
  }

  function check(text: string): { name: string; entry: McpEntry } {
    try {
      const [slot, second] = parseConfig(text).slots;
      if (!slot || second) throw new Error('it must hold one server, as {"mcpServers": {"NAME": {...}}}');
      checkName(slot.name);
      const entry = readEntry(getNodeValue(slot.node));
      unhide(entry, config().entries.get(slot.name) ?? {}, secrets());
      return { name: slot.name, entry };
    } catch (error) {
      throw new Refusal('invalid', `This is not a valid MCP server: ${messageOf(error)}`);
    }
  }

  return {
    /** With its secrets hidden. */
    read,
    draft(text: string) {
      const { name, entry } = check(text);
      const save = (): undefined => void saveServer(file, name, entry, secrets());
      return { file, before: read(name), after: textOf(name, entry), save };
    },
  };
}
