// Turns the tools of MCP servers into Muster's tools.

import { z } from 'zod';
import { oncePer } from '../../../shared/util/once.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { withOwnNames } from '../../models/request/tool-schema.ts';
import type { Tool } from '../../team/tool.ts';
import { type NamedTool, nameTools } from './names.ts';
import type { Registry } from './registry.ts';
import { toResult } from './result.ts';
import type { RemoteTool } from './tool-cache.ts';

/** The most that every provider takes. */
const MAX_DESCRIPTION_LENGTH = 1024;
/** The server checks them against its own schema. */
const ANY_ARGUMENTS = z.record(z.string(), z.unknown());

export const isReadOnly = ({ annotations }: RemoteTool): boolean => annotations?.readOnlyHint === true;

/** The function that it returns gives the same object for as long as a tool is unchanged. */
export function createTools(host: Host, registry: Registry): (named: NamedTool) => Tool {
  const toolsByName = oncePer((_: RemoteTool) => new Map<string, Tool>());

  function make({ name, server, remote }: NamedTool): Tool<Record<string, unknown>> {
    const harmless = isReadOnly(remote);
    return {
      name,
      description: clip(remote.description || remote.name, MAX_DESCRIPTION_LENGTH),
      parameters: ANY_ARGUMENTS,
      jsonSchema: remote.inputSchema,
      access: harmless ? 'read' : 'command',
      prepare: (args) => ({
        action: { kind: 'mcp', target: name, harmless },
        async run({ project, signal }) {
          // A turn can outlast the entry, the trust or the list of tools that it began with.
          const current = registry.viewOf(project).servers.find((one) => one.name === server && one.connection);
          if (!current?.connection) throw new Error(`The MCP server ${server} has been turned off or removed.`);
          const check = (): void => {
            const now = nameTools([current]).find((tool) => tool.remote.name === remote.name);
            if (!now) throw new Error('It no longer offers this tool');
            if (harmless && !isReadOnly(now.remote))
              throw new Error('This tool is no longer read-only, so it was not run');
          };
          const given = withOwnNames(remote.inputSchema, args);
          const result = await current.connection.call(remote.name, given, signal, check).catch((error: unknown) => {
            signal.throwIfAborted();
            throw new Error(`The call to the MCP server ${server} failed. ${messageOf(error)}`);
          });
          return toResult(result, host.secrets());
        },
      }),
    };
  }

  return (named) => {
    const tool = toolsByName(named.remote).get(named.name) ?? make(named);
    toolsByName(named.remote).set(named.name, tool);
    return tool;
  };
}
