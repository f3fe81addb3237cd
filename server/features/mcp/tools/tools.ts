// Turns the tools of MCP servers into Muster's tools.
import { z } from 'zod';
import { oncePer } from '../../../../shared/util/once.ts';
import { clip, messageOf } from '../../../../shared/util/text.ts';
import type { Host } from '../../../app/feature.ts';
import { withOwnNames } from '../../../models/request/tool-schema.ts';
import type { Tool, ToolContext } from '../../../team/tool.ts';
import { teamCheckoutOf } from '../../../workspace/checkouts/checkout.ts';
import { relocateArguments } from '../config/relocate.ts';
import type { CallerIn } from '../connection/connection.ts';
import { type RemoteTool, redactIn } from '../connection/offer.ts';
import { type NamedTool, nameTools } from '../names.ts';
import { type Registry, serversOf } from '../registry.ts';
import { callResourceTool, RESOURCE_TOOLS, type Send } from './resources.ts';
import { toResult } from './result.ts';

/** The most that every provider takes. A longer one reaches the agent as news. */
export const MAX_DESCRIPTION_LENGTH = 1024;
/** The server checks them against its own schema. */
const ANY_ARGUMENTS = z.record(z.string(), z.unknown());

export const isReadOnly = ({ annotations }: RemoteTool): boolean => annotations?.readOnlyHint === true;

function callerOf(host: Host, server: string, { conversation, signal, onOutput, ask }: ToolContext): CallerIn {
  return {
    conversation,
    signal,
    onProgress: (text) => onOutput(`${clip(text, 500)}\n`),
    elicit:
      ask &&
      (async (params, withdrawn) => {
        const { elicit } = await import('./elicitation.ts');
        const result = await elicit(server, redactIn(params, host.secrets()), (question) => ask(question, withdrawn));
        // A form that a stop cut short was not sent by the user, however much of it was filled in.
        return signal.aborted ? { action: 'cancel' } : result;
      }),
  };
}

/** The function that it returns gives the same object for as long as a tool is unchanged. */
export function createTools(host: Host, registry: Registry): (named: NamedTool, hidden: boolean) => Tool {
  const madeFor = oncePer((_: RemoteTool) => new Map<string, Tool>());

  function make(
    { name, fullName, hasNamesake, server, remote }: NamedTool,
    hidden: boolean,
  ): Tool<Record<string, unknown>> {
    const harmless = isReadOnly(remote);
    return {
      name,
      fullName,
      description: clip(remote.description || remote.name, MAX_DESCRIPTION_LENGTH),
      parameters: ANY_ARGUMENTS,
      jsonSchema: remote.inputSchema,
      access: harmless ? 'read' : 'command',
      hidden,
      prepare: (args) => ({
        action: { kind: 'mcp', target: name, fullName, hasNamesake, harmless },
        async run(context) {
          // A turn can outlast the entry, the trust or the list of tools that it began with.
          const current = serversOf(registry.viewOf(context.project, context.conversation), context.role).find(
            (one) => one.name === server && one.connection,
          );
          const connection = current?.connection;
          if (!connection) throw new Error(`The MCP server ${server} has been turned off or removed.`);
          const check = (): void => {
            const now = nameTools([current]).find((tool) => tool.remote.name === remote.name);
            if (!now) throw new Error('It no longer offers this tool');
            if (harmless && !isReadOnly(now.remote))
              throw new Error('This tool is no longer read-only, so it was not run');
          };
          const send: Send = (method, params) =>
            connection.request(method, params, callerOf(host, server, context), check);
          const checkout = connection.target.entry.command && teamCheckoutOf(context.conversation, context.project);
          const given = checkout ? relocateArguments(args, checkout) : args;
          const answer = RESOURCE_TOOLS.includes(remote)
            ? callResourceTool(remote, args, send)
            : send('tools/call', { name: remote.name, arguments: withOwnNames(remote.inputSchema, given) });
          const result = await answer.catch((error: unknown) => {
            context.signal.throwIfAborted();
            throw new Error(`The call to the MCP server ${server} failed. ${messageOf(error)}`);
          });
          return toResult(result, host.secrets());
        },
      }),
    };
  }

  return (named, hidden) => {
    const key = JSON.stringify([named.name, named.server, named.hasNamesake, hidden]);
    const tool = madeFor(named.remote).get(key) ?? make(named, hidden);
    madeFor(named.remote).set(key, tool);
    return tool;
  };
}
