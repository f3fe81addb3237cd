// One server of the user's file as a text of its own, for an agent to read and propose.
import { getNodeValue } from 'jsonc-parser';
import type { McpEntry } from '../../../../shared/api/mcp.ts';
import { Refusal } from '../../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../../shared/util/text.ts';
import { checkName, followConfig, parseConfig } from './config.ts';
import { hide, unhide } from './credentials.ts';
import { saveServer } from './edit.ts';
import { readEntry } from './entry.ts';

export type ServerEditor = ReturnType<typeof serverEditor>;

const textOf = (name: string, entry: McpEntry): string =>
  `${JSON.stringify({ mcpServers: { [name]: entry } }, null, 2)}\n`;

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
