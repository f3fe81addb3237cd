// The servers that a configuration file declares.
import { getNodeValue, type Node } from 'jsonc-parser';
import type { McpEntry, McpList } from '../../../../shared/api/mcp.ts';
import { invalidFields } from '../../../../shared/protocol/refusal.ts';
import { clip, messageOf } from '../../../../shared/util/text.ts';
import { fold } from '../../../library/loader/fields.ts';
import { causeOf, readText } from '../../../library/loader/files.ts';
import { propertiesOf, treeOf } from '../../../platform/settings/jsonc/read.ts';
import { disk, type Files } from '../../../workspace/approved/files.ts';
import type { Stamp } from '../../../workspace/files/stamps.ts';
import { readEntry } from './entry.ts';

const MAX_SERVERS = 100;

export interface Config {
  file: string;
  entries: Map<string, McpEntry>;
  refused: McpList['refused'];
}

/** Where a server is written: under its name in a map, or as an item of a list. */
export interface Slot {
  name: string;
  node: Node;
}

function slotsIn(container: Node): Slot[] {
  if (container.type === 'object') return propertiesOf(container).map(([name, node]) => ({ name, node }));
  return (container.children ?? []).map((node) => {
    const fields = new Map(propertiesOf(node));
    return { name: String((fields.get('id') ?? fields.get('name'))?.value ?? ''), node };
  });
}

export function parseConfig(text: string): { containers: Node[]; slots: Slot[] } {
  const root = treeOf(text);
  const properties = propertiesOf(root).filter(([, node]) => node.type !== 'null');
  const containers = properties.filter(([key]) => /^(mcp)?servers$/.test(fold(key))).map(([, node]) => node);
  const isMisplaced = containers.length === 0 && properties.some(([, node]) => node.type === 'object');
  if ((root && root.type !== 'object') || isMisplaced || containers.some((node) => !node.children))
    throw new Error('it must have the form {"mcpServers": {"NAME": {...}}}');
  const slots = containers.flatMap(slotsIn);
  if (slots.length > MAX_SERVERS) throw new Error(`it has more than ${MAX_SERVERS} servers`);
  return { containers, slots };
}

export function checkName(name: string): void {
  if (!/^[^\p{Cc}]{1,100}$/u.test(name) || !name.trim())
    throw invalidFields({ path: ['name'], problem: 'must be 1 to 100 characters of plain text' });
}

/** `written` has each server's name and entry. A bad one is refused, and the others load. */
export function configOf(file: string, written: [name: string, entry: unknown][]): Config {
  const config: Config = { file, entries: new Map(), refused: [] };
  for (const [name, entry] of written) {
    try {
      checkName(name);
      if (config.entries.has(name)) throw new Error('an earlier server in this file has the same name');
      config.entries.set(name, readEntry(entry));
    } catch (error) {
      config.refused.push({ file, name: clip(name, 100), reason: messageOf(error) });
    }
  }
  return config;
}

function readConfig(file: string, files: Files, isMissing: boolean): Config {
  try {
    const slots = isMissing ? [] : parseConfig(readText(file, files)).slots;
    const written = slots.map(({ name, node }): [string, unknown] => [name, getNodeValue(node)]);
    return configOf(file, written);
  } catch (error) {
    return { file, entries: new Map(), refused: [{ file, reason: causeOf(error) }] };
  }
}

/** Gives the same object for as long as the file is unchanged, at the cost of one `stat`. */
export function followConfig(file: string): (files?: Files) => Config {
  let last: { stamp: Stamp; config: Config } | undefined;
  return (files = disk) => {
    const stamp = files.stampOf(file);
    if (last?.stamp !== stamp) last = { stamp, config: readConfig(file, files, stamp === 'missing') };
    return last.config;
  };
}
